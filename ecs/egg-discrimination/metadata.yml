# The variants are listed in params.yaml.
origin:
  source: ecs/egg-discrimination in elcc, an independent re-implementation
  upstream_source: https://github.com/facebookresearch/EGG
  paper: https://aclanthology.org/D19-3010/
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
  more_than_2_agents: false
addition: false
display:
  game: >-
    A sender sees one item, which is a value for each of several abstract attributes, and says one
    message. A receiver must pick that item from among distractors. Success is the share of games
    in which it does, and chance is picking at random.
  scores:
    acc: Success, under upstream's name.
    message_length: The mean number of tokens before the EoS.
    loss: The receiver's loss on the training games; lower is better.
