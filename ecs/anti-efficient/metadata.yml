# The variants are listed in params.yaml.
origin:
  source: ecs/anti-efficient in elcc, an independent re-implementation
  upstream_source: https://github.com/MathieuRita/Lazimpa
  paper: https://arxiv.org/abs/1905.12561
system:
  game_type: signalling
  game_subtype: reconstruction
  observation_type: vector
  observation_continuous: false
  data_source: synthetic
  seeding_available: true
  multi_step: false
  symmetric_agents: false
  multi_utterance: false
  more_than_2_agents: false
addition: true
display:
  game: >-
    A sender sees one of many items, of which a few are common and most are rare, and says a message
    of any length up to a limit. A receiver must name the item. Success is the share of games won,
    and chance is always naming the commonest item, which is item 0.
  scores:
    length: The mean number of tokens in a message, with its EoS.
    length_by_item: The same mean with every item counted once, however rare.
    success_by_item: Success with every item counted once, however rare.
    cost: The receiver's loss plus what the sender pays for length; lower is better.
    sender_entropy: How unsure the sender is of a token in training, in nats.
  columns:
    attr_0: {name: item}
