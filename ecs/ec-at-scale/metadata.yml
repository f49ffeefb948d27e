# The variants are listed in params.yaml.
origin:
  source: ecs/ec-at-scale in elcc, an independent re-implementation
  upstream_source: https://github.com/google-deepmind/emergent_communication_at_scale
  paper: https://openreview.net/forum?id=AUGBfDIV9rL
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
  more_than_2_agents: true
addition: false
display:
  game: >-
    A sender describes one photograph, and a receiver must find it among 1,024. Senders and
    receivers form populations, and are paired at random. The corpus is what the first sender says
    of photographs that it never trained on. Success is the share found, over all pairs, and chance
    is picking at random.
  scores:
    ensemble_acc: Success, under upstream's name.
    global_accuracy: The success of the last receiver, over all senders.
    worst_pair_acc: The success of the sender and receiver that do worst together.
    edit_distance: Between two senders' messages for one photograph, as a share of their length.
    token_agreement: The share of positions at which two senders say the same token.
    token_entropy: How unpredictable a sender's choice of one token is, in nats.
    loss: The receivers' loss on the training games; lower is better.
  columns:
    attr_0: {name: class}
    row: {name: photograph}
  image_class: attr_0
  image_row: row
