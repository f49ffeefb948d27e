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
