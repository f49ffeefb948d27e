# The variants are listed in params.yaml.
origin:
  source: ecs/corpus-transfer-yao-et-al in elcc, an independent re-implementation
  upstream_source: https://github.com/ysymyth/ec-nl
  paper: https://arxiv.org/abs/2203.13344
system:
  game_type: signalling
  game_subtype: discrimination
  observation_type: image
  observation_continuous: true
  data_source: natural
  seeding_available: true
  multi_step: false
  symmetric_agents: false
  multi_utterance: false
  more_than_2_agents: false
addition: false
display:
  game: >-
    A sender describes a photograph with a vocabulary of 4,035 tokens. A receiver guesses the
    photograph's features, and picks the nearest of 128 candidates that it never trained on. Success
    is the share of games in which that is the sender's, and chance is picking at random.
  scores:
    acc: Success as a percentage, under upstream's name.
    success_soft: Success when the receiver reads the sender's soft samples, as upstream tests it.
    loss: The receiver's loss on the training games; lower is better.
  columns:
    attr_0: {name: class}
    row: {name: photograph}
  image_class: attr_0
  image_row: row
