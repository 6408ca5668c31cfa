# Real data at reduced sizes: an overlay on paper.yaml.
deep_relu:
  mnist: { examples: 500, iterations: 2000 }
  cifar10: { examples: 500, step_size: 0.003, iterations: 4000 }
  stop_at_target: false

least_width:
  samples: [100, 300, 1000, 2000]

image_classifiers:
  alexnet: { train_images: 15000, test_images: 5000, epochs: 10, batch_size: 64 }
  vgg16: &brief { train_images: 768, test_images: 500, epochs: 2, batch_size: 32 }
  resnet18: *brief
  filter_seeds: [first]
  precision: float32 # bfloat16 is much slower on a CPU without hardware for it.

resolvent:
  samples: [32, 64, 128, 256, 512, 1024, 2048]

theory_sparse:
  examples: [10]

theory_seeds:
  seeds: [100, 101, 102, 103, 104]

theory_adam_sweep:
  duration: 0.2

theory_overlap:
  examples: [25]
  ratios: [5, 20]
  overlaps: [1, 20]
  theorem_sparsities: []
  batch_dimensions: [1000, 4000]
  dimensions: [1000]
  feature_noises: [0.2]
  feature_noise_dimension: 1000
  seeds: [300, 301, 302]

theory_decay:
  penalties: [1.0e-2]
  dimensions: []

theory_optimizers:
  duration: 0.2
