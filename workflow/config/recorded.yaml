# The settings of the runs in figures/reference/runs/: an overlay on paper.yaml.
# `make record` records what these settings ask for.
image_classifiers:
  alexnet_seeds: [0, 100]
  float32_models: [resnet18]
  short: { models: [vgg16, resnet18], beside_full: true, resnet18_epochs: 10, large_tiles: true }
