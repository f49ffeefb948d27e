# The variants are listed in params.yaml.
origin:
  source: ecs/task-and-talk in elcc, an independent re-implementation
  upstream_source: https://github.com/batra-mlp-lab/lang-emerge
  paper: https://aclanthology.org/D17-1321/
system:
  game_type: conversation
  game_subtype: question and answer
  observation_type: vector
  observation_continuous: false
  data_source: synthetic
  seeding_available: true
  multi_step: true
  symmetric_agents: true
  multi_utterance: true
  more_than_2_agents: false
addition: true
display:
  game: >-
    An answerer sees an object with a colour, a shape and a style. A questioner must find out two
    of these, in a set order. It asks one token and gets one back, twice, and then guesses. Success
    is the share of games with both guesses right, on the objects that training showed, and chance
    is guessing values at random.
  scores:
    grounding: >-
      How far one attribute of the object predicts the answer to a question. It is 1 if each question
      names an attribute, and each answer a value of it, alike in both rounds; and 0 if knowing
      an attribute does not help.
    one_right_held_out: The share of games on held-out objects with at least one guess right.
  columns:
    attr_0: {name: colour, values: [red, green, blue, purple]}
    attr_1: {name: shape, values: [square, triangle, circle, star]}
    attr_2: {name: style, values: [dotted, solid, filled, dashed]}
    attr_3:
      name: task
      values: [colour then shape, colour then style, shape then colour, shape then style,
               style then colour, style then shape]
    speaker: {values: [questioner, answerer]}
