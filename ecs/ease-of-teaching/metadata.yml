# The variants are listed in params.yaml.
origin:
  source: ecs/ease-of-teaching in elcc, an independent re-implementation
  upstream_source: https://github.com/FushanLi/Ease-of-teaching-and-language-structure
  paper: https://arxiv.org/abs/1906.02403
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
    from among five. The speaker stays, while its listeners may be replaced by untrained ones. An
    update is a listener's lifetime. Success is the share of games won, and chance is picking at
    random.
  scores:
    teachability: The mean success of new listeners while they learn the finished language.
    sender_entropy: How unsure the speaker is of its message in training, in nats.
  columns:
    attr_0: {name: colour}
    attr_1: {name: shape}
