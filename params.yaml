scale: standard
device: auto

images:
  photos: {size: 96}

systems:
  egg-discrimination:
    defaults:
      vocabulary: 10
      length: 10
      lines: 10000
      sender_embedding: 16
      sender_width: 48
      receiver_embedding: 16
      receiver_width: 48
      glance: false
      eos_bias: -2.0
      updates: 1200
      batch: 48
      attempts: 2
      entropy_weight: 0.1
      optimiser: muon
      learning_rate: 0.01
      warm_up: 0.02
      cool_down: 0.5
  egg-reconstruction:
    defaults:
      vocabulary: 10
      length: 10
      lines: 10000
      sender_embedding: 16
      sender_width: 64
      receiver_embedding: 16
      receiver_width: 64
      glance: false
      eos_bias: -4.0
      updates: 1000
      batch: 64
      first_temperature: 2.0
      last_temperature: 2.0
      hard_share: 1.0
      optimiser: muon
      learning_rate: 0.01
      warm_up: 0.02
      cool_down: 0.5
  nav-to-center:
    defaults:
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
      interval: 8
      length: 8
      vocabulary: 8
      lines: 6000
      sender_width: 96
      receiver_width: 64
      updates: 600
      environments: 128
      rollout_steps: 32
      epochs: 1
      minibatches: 4
      optimiser: muon
      learning_rate: 0.005
      sender_learning_rate: 0.001
      cool_down: 0.5
      epsilon: 0.00001
      max_gradient_norm: 0.5
      reward_scale: 10
      discount: 0.99
      gae_lambda: 0.9
      sender_lambda: 0.99
      ratio_clip: 0.2
      value_weight: 0.5
      standardise_advantages: false
      entropy_weight: 0.01
      sender_entropy_weight: 0.002
      information_weight: 0.02
      foresight_weight: 0.3
      replay_above: 0.7
      replay_entropy_weight: 0.025
  rlupus:
    defaults:
      lines: 1000
      width: 32
      updates: 400
      environments: 64
      epochs: 1
      minibatches: 1
      learning_rate: 0.01
      cool_down: 0.3
      reward_scale: 0.04
      discount: 0.998
      gae_lambda: 0.95
      ratio_clip: 0.4
      value_weight: 0.25
      standardise_advantages: true
      entropy_weight: 0.01
  generalizations-mu-goodman:
    defaults:
      vocabulary: 17
      length: 5
      examples: 10
      lines: 166400
      components: 64
      channels: 24
      encoding: 64
      sender_embedding: 16
      sender_width: 64
      receiver_embedding: 16
      receiver_width: 64
      glance: false
      updates: 3000
      batch: 96
      pool_kinds: 32
      pool_images: 4
      temperature: 1.0
      uniform_share: 0.1
      optimiser: muon
      learning_rate: 0.005
      weight_decay: 0.02
      warm_up: 0.02
      cool_down: 0.5
  ec-at-scale:
    defaults:
      vocabulary: 20
      length: 10
      lines: 250000
      test_candidates: 1024
      components: 24
      sender_embedding: 8
      sender_width: 32
      receiver_embedding: 8
      receiver_width: 32
      projection: 32
      glance: true
      updates: 3000
      batch: 32
      attempts: 2
      candidates: 512
      sharpness: 10
      entropy_weight: 0.03
      learning_rate: 0.005
      warm_up: 0.02
      cool_down: 0.5
  corpus-transfer-yao-et-al:
    defaults:
      vocabulary: 4035
      length: 14
      test_candidates: 128
      components: 24
      sender_embedding: 4
      sender_width: 24
      receiver_embedding: 16
      receiver_width: 64
      glance: true
      updates: 1000
      batch: 32
      candidates: 256
      sharpness: 1
      training_share: 1
      temperature: 1.0
      hard_share: 1.0
      optimiser: adam
      learning_rate: 0.01
      warm_up: 0.02
      cool_down: 0.5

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

  egg-reconstruction/4-attr_4-val_10-vocab_10-len: {attributes: 4, values: 4}
  egg-reconstruction/6-attr_6-val_10-vocab_10-len: {attributes: 6, values: 6}
  egg-reconstruction/8-attr_8-val_10-vocab_10-len: {attributes: 8, values: 8}

  nav-to-center/lexicon_size_7: {lexicon_size: 7}
  nav-to-center/lexicon_size_11: {lexicon_size: 11}
  nav-to-center/lexicon_size_17: {lexicon_size: 17}
  nav-to-center/lexicon_size_25: {lexicon_size: 25}
  nav-to-center/lexicon_size_37: {lexicon_size: 37}
  nav-to-center/lexicon_size_54: {lexicon_size: 54}
  nav-to-center/lexicon_size_80: {lexicon_size: 80}
  nav-to-center/lexicon_size_118: {lexicon_size: 118}
  nav-to-center/lexicon_size_174: {lexicon_size: 174}
  nav-to-center/lexicon_size_255: {lexicon_size: 255}
  nav-to-center/temperature_0.1: {temperature: 0.1}
  nav-to-center/temperature_0.167: {temperature: 0.167}
  nav-to-center/temperature_0.278: {temperature: 0.278}
  nav-to-center/temperature_0.464: {temperature: 0.464}
  nav-to-center/temperature_0.774: {temperature: 0.774}
  nav-to-center/temperature_1.29: {temperature: 1.29}
  nav-to-center/temperature_2.15: {temperature: 2.15}
  nav-to-center/temperature_3.59: {temperature: 3.59}
  nav-to-center/temperature_5.99: {temperature: 5.99}
  nav-to-center/temperature_10: {temperature: 10}

  babyai-sr/GoToObj: {level: GoToObj}
  babyai-sr/GoToObjLocked: {level: GoToObjLocked}
  babyai-sr/GoToObjUnlocked: {level: GoToObjUnlocked}
  babyai-sr/GoToObjUnlocked-freq_1: {level: GoToObjUnlocked, interval: 1}
  babyai-sr/GoToObjUnlocked-freq_2: {level: GoToObjUnlocked, interval: 2}
  babyai-sr/GoToObjUnlocked-freq_4: {level: GoToObjUnlocked, interval: 4}
  babyai-sr/GoToObjUnlocked-freq_32: {level: GoToObjUnlocked, interval: 32}
  babyai-sr/GoToObjUnlocked-msg_4: {level: GoToObjUnlocked, length: 4, vocabulary: 4}
  babyai-sr/GoToObjUnlocked-msg_16: {level: GoToObjUnlocked, length: 16, vocabulary: 16}
  babyai-sr/GoToObjUnlocked-msg_32: {level: GoToObjUnlocked, length: 32, vocabulary: 32}
  babyai-sr/GoToObjLocked_ambiguous: {level: GoToObjLocked_ambiguous}
  babyai-sr/GoToObjLocked_ambiguous-freq_1: {level: GoToObjLocked_ambiguous, interval: 1}
  babyai-sr/GoToObjLocked_ambiguous-freq_2: {level: GoToObjLocked_ambiguous, interval: 2}
  babyai-sr/GoToObjLocked_ambiguous-freq_4: {level: GoToObjLocked_ambiguous, interval: 4}
  babyai-sr/GoToObjLocked_ambiguous-freq_32: {level: GoToObjLocked_ambiguous, interval: 32}
  babyai-sr/GoToObjLocked_ambiguous-msg_4: {level: GoToObjLocked_ambiguous, length: 4, vocabulary: 4}
  babyai-sr/GoToObjLocked_ambiguous-msg_16: {level: GoToObjLocked_ambiguous, length: 16, vocabulary: 16}
  babyai-sr/GoToObjLocked_ambiguous-msg_32: {level: GoToObjLocked_ambiguous, length: 32, vocabulary: 32}

  rlupus/9-player.run-0: {players: 9, length: 9, vocabulary: 9, seed: 0}
  rlupus/9-player.run-1: {players: 9, length: 9, vocabulary: 9, seed: 1}
  rlupus/9-player.run-2: {players: 9, length: 9, vocabulary: 9, seed: 2}
  rlupus/9-player.run-3: {players: 9, length: 9, vocabulary: 9, seed: 3}
  rlupus/21-player.run-0: {players: 21, length: 21, vocabulary: 21, seed: 0}
  rlupus/21-player.run-1: {players: 21, length: 21, vocabulary: 21, seed: 1}
  rlupus/21-player.run-2: {players: 21, length: 21, vocabulary: 21, seed: 2}

  generalizations-mu-goodman/shapeworld-reference: {game: reference}
  generalizations-mu-goodman/shapeworld-set_reference: {game: set_reference}
  generalizations-mu-goodman/shapeworld-concept: {game: concept}

image_variants:
  generalizations-mu-goodman/photos-reference: {images: photos, game: reference, vocabulary: 23, length: 8, examples: 5, lines: 133333, uniform_share: 0, pool_images: 5}
  generalizations-mu-goodman/photos-set_reference: {images: photos, game: set_reference, vocabulary: 23, length: 8, examples: 5, lines: 133333, uniform_share: 0, pool_images: 5}
  generalizations-mu-goodman/photos-concept: {images: photos, game: concept, vocabulary: 23, length: 8, examples: 5, lines: 133333, uniform_share: 0, pool_images: 5}
  ec-at-scale/photos-1x1: {images: photos, senders: 1, receivers: 1}
  ec-at-scale/photos-1x10: {images: photos, senders: 1, receivers: 10}
  ec-at-scale/photos-5x5: {images: photos, senders: 5, receivers: 5}
  ec-at-scale/photos-10x1: {images: photos, senders: 10, receivers: 1}
  ec-at-scale/photos-10x10: {images: photos, senders: 10, receivers: 10}
  corpus-transfer-yao-et-al/photos: {images: photos}
  corpus-transfer-yao-et-al/photos-partial: {images: photos, training_share: 0.64}
