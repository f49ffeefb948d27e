# The variants are listed in params.yaml.
origin:
  source: ecs/iterated-learning in elcc, an independent re-implementation
  upstream_source: https://github.com/Joshua-Ren/Neural_Iterated_Learning
  paper: https://arxiv.org/abs/2002.01365
system:
  game_type: signalling
  game_subtype: discrimination
  observation_type: vector
  observation_continuous: false
  data_source: synthetic
  seeding_available: true
  multi_step: false
  symmetric_agents: false
  multi_utterance: false
  more_than_2_agents: true
addition: true
display:
  game: >-
    A speaker names an object of some colour and shape in two tokens, and a listener must pick it
    from among 15. In each generation, a new speaker may learn from a sample of the last one's
    messages, and a new listener may join. An update is a generation, and this is the last one's
    language. Success is the share of games won on the objects that training showed, and chance is
    picking at random.
  columns:
    attr_0: {name: colour}
    attr_1: {name: shape}
