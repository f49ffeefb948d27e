# The variants are listed in params.yaml.
origin:
  source: ecs/generalizations-mu-goodman in elcc, an independent re-implementation
  upstream_source: https://github.com/jayelm/emergent-generalization
  paper: https://arxiv.org/abs/2106.02668
system:
  game_type: signalling
  game_subtype: discrimination
  observation_type: image
  observation_continuous: true
  data_source: both
  seeding_available: true
  multi_step: false
  symmetric_agents: false
  multi_utterance: false
  more_than_2_agents: false
addition: false
display:
  game: >-
    A sender sees images that belong to a concept and images that do not, and says one message. A
    receiver must then say which of its own images belong. A concept is a class of photographs, or a
    formula over colours and shapes such as "red or not circle". Success is the share of images
    judged rightly for concepts that training never showed, and chance is a half.
  scores:
    test_acc: Success, under upstream's name.
    train_acc: The same, for concepts that training showed, and new images of them.
    loss: The receiver's loss on the training games; lower is better.
  columns:
    attr_0: {name: class or first term}
    attr_1: {name: operator}
    attr_2: {name: second term}
    accuracy: {name: share of images judged rightly}
  image_class: attr_0
  image_row: image
