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
addition: false
display:
  game: >-
    Werewolf. Each night the wolves kill a villager, and each day all vote to execute a player.
    Nobody's role is shown. With every action a player names a seat and sends a signal. Villagers
    learn, while wolves are scripted and say random noise. Success is the share of games in which
    the villagers execute every wolf, and chance is voting at random. Seats and days count from 0.
  scores:
    win_vil_mean: Success, under upstream's name.
    win_wolf: The share of games that the villagers do not win.
    tot_days: The mean number of days in a game.
    suicide: The share of votes that players cast against themselves.
    accord: The share of votes cast against the player who was then executed.
  columns:
    attr_0: {name: role, values: [villager, wolf]}
    attr_1: {name: phase, values: [night talk, night kill, day talk, day vote]}
    attr_2: {name: day}
    speaker: {name: seat}
    target: {name: seat named}
