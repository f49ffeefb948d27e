# Every variant of the collection, and its settings. Each recipe's settings.py explains them.
recipe: original # upstream's agents and learning; or tuned: the highest success at the least cost
scale: standard  # or paper: upstream's networks, batches and training lengths, for a GPU
device: auto     # or cpu, or gpu

# Sources of natural images. `elcc fetch-images` and `elcc add-images` add the paper's own.
images:
  photos: {size: 96}

# A variant takes its system's defaults and then its own settings, each followed by those under the
# name of the recipe in use. At `scale: paper`, it then takes what these have under `paper`.
systems:
  egg-discrimination:
    defaults:
      vocabulary: 10
      length: 10
      lines: 10000
    original:
      sender_embedding: 32
      sender_width: 256
      receiver_embedding: 32
      receiver_width: 128
      training_games: 32768
      batch: 1024
      updates: 320
      learning_rate: 0.001
      paper:
        receiver_width: 512
    tuned:
      sender_embedding: 16
      sender_width: 48
      receiver_embedding: 16
      receiver_width: 48
      glance: false
      eos_bias: -1.0
      updates: 1500
      batch: 48
      attempts: 2
      entropy_weight: 0.15
      learning_rate: 0.005
      warm_up: 0.02
      cool_down: 0.5
      paper:
        sender_embedding: 5
        sender_width: 256
        receiver_embedding: 30
        receiver_width: 512
        updates: 1000
        batch: 512
        attempts: 1
        learning_rate: 0.001

  egg-reconstruction:
    defaults:
      vocabulary: 10
      length: 10
      lines: 10000
    original:
      sender_embedding: 32
      sender_width: 256
      receiver_embedding: 32
      receiver_width: 128
      training_games: 32768
      batch: 1024
      updates: 320
      learning_rate: 0.001
      paper:
        receiver_width: 512
    tuned:
      sender_embedding: 16
      sender_width: 32
      receiver_embedding: 16
      receiver_width: 80
      glance: true
      eos_bias: -4.0
      batch: 64
      temperature: 2.0
      hard_share: 1.0
      optimiser: muon
      learning_rate: 0.02
      weight_decay: 0.15
      warm_up: 0.02
      cool_down: 0.5
      paper:
        sender_embedding: 5
        sender_width: 256
        receiver_embedding: 30
        receiver_width: 512
        updates: 1000
        batch: 512
        learning_rate: 0.01

  nav-to-center:  # upstream's settings at both scales
    defaults:
      rollback: false
      lexicon_size: 64
      temperature: 1.5
      lines: 10000
      width: 32
      updates: 782
      environments: 16
      rollout_steps: 16
      epochs: 10
      minibatches: 4
      learning_rate: 0.003
      epsilon: 0.00001
      max_gradient_norm: 0.5
      discount: 0.9
      gae_lambda: 0.95
      ratio_clip: 0.2
      value_weight: 0.5
      entropy_weight: 0.0
      standardise_advantages: true

  babyai-sr:
    defaults:
      seed: 1
      interval: 8
      length: 8
      vocabulary: 8
      lines: 6000
      epsilon: 0.00001
      max_gradient_norm: 0.5
      discount: 0.99
      ratio_clip: 0.2
      value_weight: 0.5
      standardise_advantages: false
    original:
      sight: list
      channels: 64
      features: 64
      memory_width: 64
      message_width: 32
      head_width: 32
      normalised_speaker: true
      speaker_gain: 2
      updates: 3200
      cool_down: 0.3
      environments: 128
      rollout_steps: 32
      epochs: 1
      minibatches: 4
      learning_rate: 0.003
      sender_learning_rate: 0.001
      gae_lambda: 0.97
      value_weight: 0.3
      value_clip: 100  # so wide that it never binds
      entropy_weight: 0.035
      sender_entropy_weight: 0.007
      paper:
        sight: picture
        channels: 128
        features: 512
        memory_width: 1024
        message_width: 512
        head_width: 64
        normalised_speaker: false
        speaker_gain: 1
        updates: 2000
        cool_down: 0
        environments: 64
        rollout_steps: 160
        epochs: 4
        minibatches: 2
        learning_rate: 0.0001
        sender_learning_rate: 0.0001
        gae_lambda: 0.99
        value_weight: 0.5
        value_clip: 0.2
        entropy_weight: 0.01
        sender_entropy_weight: 0.01
    tuned:
      sender_width: 96
      receiver_width: 64
      environments: 128
      rollout_steps: 32
      epochs: 1
      minibatches: 4
      optimiser: muon
      learning_rate: 0.005
      sender_learning_rate: 0.001
      cool_down: 0.5
      reward_scale: 10
      gae_lambda: 0.9
      sender_lambda: 0.99
      entropy_weight: 0.01
      sender_entropy_weight: 0.002
      information_weight: 0.02
      foresight_weight: 0.1
      replay_above: 0.7
      replay_entropy_weight: 0.025
      stuck_weight: 0.012
      escape_weight: 2
      paper:
        sender_width: 1024
        receiver_width: 1024
        updates: 2000
        environments: 64
        rollout_steps: 160
        epochs: 4
        minibatches: 2
        learning_rate: 0.0003
        sender_learning_rate: 0.0001

  rlupus:
    defaults:
      lines: 1000
      discount: 0.998
      gae_lambda: 0.95
      value_weight: 0.25
      entropy_weight: 0.01
    original:
      width: 64
      signals: one_hot
      updates: 16000
      environments: 48
      learning_rate: 0.003
      paper:
        width: 256
        signals: raw
        seat_width: 0
        updates: 400000
        learning_rate: 0.0003
    tuned:
      width: 32
      updates: 400
      environments: 64
      epochs: 1
      minibatches: 1
      learning_rate: 0.01
      cool_down: 0.3
      reward_scale: 0.04
      ratio_clip: 0.4
      standardise_advantages: true
      paper:  # upstream stops at a win rate, not after a number of updates
        width: 256
        updates: 10000
        environments: 48
        learning_rate: 0.001

  generalizations-mu-goodman:
    defaults:
      seed: 1
      vocabulary: 17
      length: 5
      examples: 10
      lines: 166400
      temperature: 1.0
      uniform_share: 0.1
    original:
      sight: window
      channels: 32
      features: principal
      components: 128
      feature_scale: 1
      encoder: timm/resnet18.tv_in1k
      image_size: 224
      embedding: 64
      width: 128
      updates: 5000
      batch: 128
      pool_images: 4
      dropout: 0.1
      validations: 25
      learning_rate: 0.001
      max_gradient_norm: 100
      paper:
        sight: picture
        channels: 64
        embedding: 500
        width: 1024
        updates: 15700
        pool_images: 0
        validations: 100
        learning_rate: 0.0001
    tuned:
      components: 64
      channels: 24
      encoding: 64
      sender_embedding: 16
      sender_width: 64
      receiver_embedding: 16
      receiver_width: 64
      glance: false
      updates: 3500
      batch: 96
      pool_kinds: 32
      pool_images: 4
      optimiser: muon
      learning_rate: 0.005
      weight_decay: 0.1
      warm_up: 0.02
      cool_down: 0.5
      paper:
        components: 512
        channels: 64
        encoding: 1024
        sender_embedding: 500
        sender_width: 1024
        receiver_embedding: 500
        receiver_width: 1024
        updates: 15700
        batch: 128
        pool_images: 20
        learning_rate: 0.0003

  ec-at-scale:
    defaults:
      seed: 1
      vocabulary: 20
      length: 10
      lines: 250000
      test_candidates: 1024
    original:
      features: whitened
      components: 48
      feature_scale: 3
      embedding: 10
      sender_width: 32
      receiver_width: 32
      projection: 48
      candidates: 128
      updates: 25000
      learning_rate: 0.004
      sender_learning_rate: 0.002
      max_gradient_norm: 0
      entropy_weight: 0.0001
      stability_weight: 0.5
      slow_decay: 0.99
      paper:
        features: stored
        components: 512
        feature_scale: 1
        sender_width: 256
        receiver_width: 512
        projection: 256
        pairs: 1
        candidates: 1024
        updates: 200000
        learning_rate: 0.0001
        sender_learning_rate: 0.0001
    tuned:
      components: 48
      sender_embedding: 8
      sender_width: 32
      receiver_width: 48
      glance: true
      batch: 32
      attempts: 2
      candidates: 512
      sharpness: 12
      entropy_weight: 0.2
      learning_rate: 0.012
      weight_decay: 0.04
      warm_up: 0.02
      cool_down: 0.7
      paper:
        components: 512
        sender_embedding: 10
        sender_width: 256
        receiver_width: 256
        updates: 200000
        batch: 1024
        attempts: 1
        candidates: 1024
        learning_rate: 0.0003

  corpus-transfer-yao-et-al:
    defaults:
      seed: 1
      vocabulary: 4035
      length: 14
      candidates: 256
      test_candidates: 128
      training_share: 1
    original:
      features: unit
      components: 64
      feature_scale: 1
      embedding: 32
      receiver_width: 128
      updates: 1000
      batch: 256
      temperature: 1.0
      dropout: 0.1
      learning_rate: 0.008
      paper:
        features: stored
        components: 512
        embedding: 256
        receiver_width: 512
        learning_rate: 0.001
    tuned:
      components: 32
      sender_embedding: 4
      sender_width: 32
      receiver_embedding: 16
      receiver_width: 64
      glance: true
      updates: 2200
      batch: 32
      sharpness: 0.5
      temperature: 2.5
      hard_share: 0.7
      optimiser: muon
      learning_rate: 0.02
      weight_decay: 0.05
      warm_up: 0.02
      cool_down: 0.8
      paper:
        components: 512
        sender_embedding: 256
        sender_width: 512
        receiver_embedding: 256
        receiver_width: 512
        updates: 1000
        batch: 256
        learning_rate: 0.003

  task-and-talk:  # upstream's settings at both scales, but for the most updates
    defaults:
      held_out: 0.2
      lines: 10000
      embedding: 20
      width: 50
      updates: 20000
      batch: 1000
      retry_share: 0.8
      win_reward: 100
      loss_penalty: 1000
      max_gradient: 5
      learning_rate: 0.01
    paper:
      updates: 1000000

  iterated-learning:
    defaults:
      colours: 8
      shapes: 8
      distractors: 14
      held_out: 0.125
      vocabulary: 8
      length: 2
      lines: 10000
      width: 64
      updates: 40  # generations
      snapshots: 200  # so one of each
      taught_pairs: 100
      imitation: 1200
      listening: 200
      playing: 2800
      softmax_over: games
      sender_entropy_weight: 0.1
      receiver_entropy_weight: 0.05
      learning_rate: 0.001
    paper:
      width: 128
      updates: 80

  anti-efficient:
    defaults:
      items: 100
      vocabulary: 40
      length: 30
      lines: 10000
      sender_embedding: 10
      sender_width: 32
      receiver_embedding: 100
      receiver_width: 48
      updates: 12000
      batch: 64
      baseline: item
      opening_gain: 20
      entropy_weight: 0.5
      learning_rate: 0.01
      cool_down: 0.4
    paper:
      items: 1000
      sender_width: 250
      receiver_width: 600
      updates: 250100
      batch: 512
      baseline: overall
      opening_gain: 1
      entropy_weight: 2
      learning_rate: 0.001
      cool_down: 0

  ease-of-teaching:
    defaults:
      colours: 8
      shapes: 4
      distractors: 4
      vocabulary: 8
      length: 2
      lines: 10000
      width: 64
      updates: 25  # lifetimes
      snapshots: 200  # so one before each reset
      lifetime: 6000
      batch: 100
      sender_entropy_weight: 0.1
      receiver_entropy_weight: 0.05
      learning_rate: 0.001
      pupils: 5
      lessons: 1000
    paper:
      width: 100
      updates: 50
      pupils: 30

variants:
  egg-discrimination/4-attr_4-val_3-dist_0-seed: {attributes: 4, values: 4, distractors: 3, seed: 0}
  egg-discrimination/4-attr_4-val_3-dist_1-seed: {attributes: 4, values: 4, distractors: 3, seed: 1}
  egg-discrimination/4-attr_4-val_3-dist_2-seed: {attributes: 4, values: 4, distractors: 3, seed: 2}
  egg-discrimination/6-attr_6-val_3-dist_0-seed: {attributes: 6, values: 6, distractors: 3, seed: 0}
  egg-discrimination/6-attr_6-val_3-dist_1-seed: {attributes: 6, values: 6, distractors: 3, seed: 1}
  egg-discrimination/6-attr_6-val_3-dist_2-seed: {attributes: 6, values: 6, distractors: 3, seed: 2}
  egg-discrimination/6-attr_6-val_9-dist_0-seed: {attributes: 6, values: 6, distractors: 9, seed: 0}
  egg-discrimination/6-attr_6-val_9-dist_1-seed: {attributes: 6, values: 6, distractors: 9, seed: 1}
  egg-discrimination/6-attr_6-val_9-dist_2-seed: {attributes: 6, values: 6, distractors: 9, seed: 2}
  egg-discrimination/8-attr_8-val_3-dist_0-seed: {attributes: 8, values: 8, distractors: 3, seed: 0}
  egg-discrimination/8-attr_8-val_3-dist_1-seed: {attributes: 8, values: 8, distractors: 3, seed: 1}
  egg-discrimination/8-attr_8-val_3-dist_2-seed: {attributes: 8, values: 8, distractors: 3, seed: 2}

  egg-reconstruction/4-attr_4-val_10-vocab_10-len: {attributes: 4, values: 4, seed: 1, tuned: {updates: 1200}}
  egg-reconstruction/6-attr_6-val_10-vocab_10-len: {attributes: 6, values: 6, seed: 1, tuned: {updates: 3000}}
  egg-reconstruction/8-attr_8-val_10-vocab_10-len:
    {attributes: 8, values: 8, seed: 1,
     tuned: {updates: 6000, impatience_weight: 1, variety_weight: 0.1, weight_decay: 0.2}}

  nav-to-center/lexicon_size_7: {lexicon_size: 7, seed: 1}
  nav-to-center/lexicon_size_11: {lexicon_size: 11, seed: 2}
  nav-to-center/lexicon_size_17: {lexicon_size: 17, seed: 3}
  nav-to-center/lexicon_size_25: {lexicon_size: 25, seed: 4}
  nav-to-center/lexicon_size_37: {lexicon_size: 37, seed: 5}
  nav-to-center/lexicon_size_54: {lexicon_size: 54, seed: 6}
  nav-to-center/lexicon_size_80: {lexicon_size: 80, seed: 7}
  nav-to-center/lexicon_size_118: {lexicon_size: 118, seed: 8}
  nav-to-center/lexicon_size_174: {lexicon_size: 174, seed: 9}
  nav-to-center/lexicon_size_255: {lexicon_size: 255, seed: 10}
  nav-to-center/temperature_0.1: {temperature: 0.1, seed: 11}
  nav-to-center/temperature_0.167: {temperature: 0.167, seed: 12}
  nav-to-center/temperature_0.278: {temperature: 0.278, seed: 13}
  nav-to-center/temperature_0.464: {temperature: 0.464, seed: 14}
  nav-to-center/temperature_0.774: {temperature: 0.774, seed: 15}
  nav-to-center/temperature_1.29: {temperature: 1.29, seed: 16}
  nav-to-center/temperature_2.15: {temperature: 2.15, seed: 17}
  nav-to-center/temperature_3.59: {temperature: 3.59, seed: 18}
  nav-to-center/temperature_5.99: {temperature: 5.99, seed: 19}
  nav-to-center/temperature_10: {temperature: 10, seed: 20}

  babyai-sr/GoToObj:
    {level: GoToObj, original: {updates: 2000}, tuned: {updates: 700, sender_learning_rate: 0.002}}
  babyai-sr/GoToObjLocked: {level: GoToObjLocked, tuned: {updates: 600}}
  babyai-sr/GoToObjUnlocked:
    {level: GoToObjUnlocked, original: {updates: 2000}, tuned: {updates: 900}}
  babyai-sr/GoToObjUnlocked-freq_1:
    {level: GoToObjUnlocked, interval: 1, original: {updates: 2000}, tuned: {updates: 300}}
  babyai-sr/GoToObjUnlocked-freq_2:
    {level: GoToObjUnlocked, interval: 2, original: {updates: 2000}, tuned: {updates: 300}}
  babyai-sr/GoToObjUnlocked-freq_4:
    {level: GoToObjUnlocked, interval: 4, original: {updates: 2000}, tuned: {updates: 350}}
  babyai-sr/GoToObjUnlocked-freq_32:
    {level: GoToObjUnlocked, interval: 32, original: {updates: 2000}, tuned: {updates: 550}}
  babyai-sr/GoToObjUnlocked-msg_4:
    {level: GoToObjUnlocked, length: 4, vocabulary: 4, original: {updates: 2000}, tuned: {updates: 450}}
  babyai-sr/GoToObjUnlocked-msg_16:
    {level: GoToObjUnlocked, length: 16, vocabulary: 16, original: {updates: 2000},
     tuned: {updates: 400, sender_entropy_weight: 0.001}}
  babyai-sr/GoToObjUnlocked-msg_32:
    {level: GoToObjUnlocked, length: 32, vocabulary: 32,
     original: {updates: 2000}, tuned: {updates: 400, sender_entropy_weight: 0.0005, information_weight: 0.01}}
  babyai-sr/GoToObjLocked_ambiguous: {level: GoToObjLocked_ambiguous, tuned: {updates: 1200}}
  babyai-sr/GoToObjLocked_ambiguous-freq_1:
    {level: GoToObjLocked_ambiguous, interval: 1, tuned: {updates: 800}}
  babyai-sr/GoToObjLocked_ambiguous-freq_2:
    {level: GoToObjLocked_ambiguous, interval: 2, tuned: {updates: 1000}}
  babyai-sr/GoToObjLocked_ambiguous-freq_4:
    {level: GoToObjLocked_ambiguous, interval: 4, tuned: {updates: 1000}}
  babyai-sr/GoToObjLocked_ambiguous-freq_32:
    {level: GoToObjLocked_ambiguous, interval: 32,
     tuned: {updates: 1800, information_weight: 0.04, sender_learning_rate: 0.002, sender_lambda: 0.85}}
  babyai-sr/GoToObjLocked_ambiguous-msg_4:
    {level: GoToObjLocked_ambiguous, length: 4, vocabulary: 4, tuned: {updates: 1200}}
  babyai-sr/GoToObjLocked_ambiguous-msg_16:
    {level: GoToObjLocked_ambiguous, length: 16, vocabulary: 16,
     tuned: {updates: 1300, sender_entropy_weight: 0.001}}
  babyai-sr/GoToObjLocked_ambiguous-msg_32:
    {level: GoToObjLocked_ambiguous, length: 32, vocabulary: 32,
     tuned: {updates: 1200, sender_entropy_weight: 0.0005, information_weight: 0.01}}

  rlupus/9-player.run-0: {players: 9, length: 9, vocabulary: 9, seed: 0}
  rlupus/9-player.run-1: {players: 9, length: 9, vocabulary: 9, seed: 1}
  rlupus/9-player.run-2: {players: 9, length: 9, vocabulary: 9, seed: 2}
  rlupus/9-player.run-3: {players: 9, length: 9, vocabulary: 9, seed: 3}
  rlupus/21-player.run-0:
    {players: 21, length: 21, vocabulary: 21, seed: 0,
     original: {seat_width: 1, environments: 16, updates: 4000}, tuned: {environments: 32, updates: 250}}
  rlupus/21-player.run-1:
    {players: 21, length: 21, vocabulary: 21, seed: 1,
     original: {seat_width: 1, environments: 16, updates: 4000}, tuned: {environments: 32, updates: 250}}
  rlupus/21-player.run-2:
    {players: 21, length: 21, vocabulary: 21, seed: 2,
     original: {seat_width: 1, environments: 16, updates: 4000}, tuned: {environments: 32, updates: 250}}

  generalizations-mu-goodman/shapeworld-reference:
    {game: reference,
     tuned: {updates: 2500, pool_images: 6, glance: true, temperature: 2.0, uniform_share: 0}}
  generalizations-mu-goodman/shapeworld-set_reference: {game: set_reference, tuned: {updates: 2500}}
  generalizations-mu-goodman/shapeworld-concept: {game: concept}

  task-and-talk/overcomplete: {questions: 64, answers: 64, memory: true}
  task-and-talk/attribute-value: {questions: 3, answers: 12, memory: true}
  task-and-talk/memory-minimal: {questions: 3, answers: 4, memory: true}
  task-and-talk/memoryless-minimal: {questions: 3, answers: 4, memory: false}

  iterated-learning/reset-both: {new_speaker: true, new_listener: true}
  iterated-learning/reset-speaker: {new_speaker: true, new_listener: false}
  iterated-learning/reset-listener: {new_speaker: false, new_listener: true}
  iterated-learning/no-reset: {new_speaker: false, new_listener: false}

  anti-efficient/standard: {impatient: false}
  anti-efficient/length-cost: {impatient: false, length_cost: 0.5}
  anti-efficient/lazy: {impatient: false, length_cost: 0.2, laziness: 45, paper: {length_cost: 0.1}}
  anti-efficient/impatient: {impatient: true}
  anti-efficient/lazimpa: {impatient: true, length_cost: 0.2, laziness: 45, paper: {length_cost: 0.1}}

  ease-of-teaching/no-reset: {reset: never}
  ease-of-teaching/reset: {reset: simultaneous}
  ease-of-teaching/2-listeners_no-reset: {listeners: 2, reset: never}
  ease-of-teaching/2-listeners_staggered: {listeners: 2, reset: staggered}
  ease-of-teaching/10-listeners_staggered: {listeners: 10, reset: staggered}
  ease-of-teaching/10-listeners_simultaneous: {listeners: 10, reset: simultaneous}

# A corpus is named after the images that it uses, and records the published one it stands in for.
image_variants:
  generalizations-mu-goodman/photos-reference:
    {images: photos, corresponds_to: cub-reference, game: reference,
     vocabulary: 23, length: 8, examples: 5, lines: 133333, uniform_share: 0, paper: {batch: 16, updates: 6300},
     original: {sight: embedding, batch: 16, pool_images: 0, updates: 6300, width: 256, learning_rate: 0.0004},
     tuned: {pool_images: 5, updates: 1000, paper: {encoding: 512}}}
  generalizations-mu-goodman/photos-set_reference:
    {images: photos, corresponds_to: cub-set_reference, game: set_reference,
     vocabulary: 23, length: 8, examples: 5, lines: 133333, uniform_share: 0, paper: {batch: 16, updates: 6300},
     original: {sight: embedding, batch: 16, pool_images: 0, updates: 6300, width: 256, learning_rate: 0.0004},
     tuned: {pool_images: 5, updates: 1000, paper: {encoding: 512}}}
  generalizations-mu-goodman/photos-concept:
    {images: photos, corresponds_to: cub-concept, game: concept,
     vocabulary: 23, length: 8, examples: 5, lines: 133333, uniform_share: 0, paper: {batch: 16, updates: 6300},
     original: {sight: embedding, batch: 16, pool_images: 0, updates: 6300, width: 256, learning_rate: 0.0004},
     tuned: {pool_images: 5, updates: 1000, paper: {encoding: 512}}}

  ec-at-scale/photos-1x1:
    {images: photos, corresponds_to: imagenet-1x1, senders: 1, receivers: 1,
     tuned: {updates: 25000, components: 64, receiver_width: 64, learning_rate: 0.006}}
  ec-at-scale/photos-1x10:
    {images: photos, corresponds_to: imagenet-1x10, senders: 1, receivers: 10, tuned: {updates: 2500}}
  ec-at-scale/photos-5x5:
    {images: photos, corresponds_to: imagenet-5x5, senders: 5, receivers: 5,
     tuned: {updates: 9000, learning_rate: 0.008}}
  ec-at-scale/photos-10x1:
    {images: photos, corresponds_to: imagenet-10x1, senders: 10, receivers: 1, tuned: {updates: 6500}}
  ec-at-scale/photos-10x10:
    {images: photos, corresponds_to: imagenet-10x10, senders: 10, receivers: 10, tuned: {updates: 8000}}

  corpus-transfer-yao-et-al/photos: {images: photos, corresponds_to: cc}
  corpus-transfer-yao-et-al/photos-partial: {images: photos, corresponds_to: coco_2014, training_share: 0.64}
