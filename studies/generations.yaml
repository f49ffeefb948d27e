# Run it with `elcc build --study generations`.
variants: [iterated-learning/reset-both, iterated-learning/reset-speaker, iterated-learning/reset-listener,
  iterated-learning/no-reset]
set: {}
seeds: 5
