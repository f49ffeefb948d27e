# The variants are listed in params.yaml.
origin:
  source: ecs/rlupus in elcc, an independent re-implementation
  upstream_source: https://github.com/nicofirst1/rl_werewolf
  paper: https://arxiv.org/abs/2106.05018
system:
  game_type: conversation
  game_subtype: social deduction
  observation_type: vector
  observation_continuous: false
  data_source: null
  seeding_available: true
  multi_step: true
  symmetric_agents: true
  multi_utterance: true
  more_than_2_agents: true
