- { data: cifar10, epochs: 3, interrupt_at: 1, train_images: 12 }
- { precision: bfloat16, epochs: 1, train_images: 4, test_images: 4 }
- { options: { lr: 1.0e+6, weight_decay: 0 } } # Diverges.
- &user
  optimizer: mine
  plugin: { class: sample_optimizers.Noisy, arguments: { lr: 0.01 } }
  options: { lr: 0.001, weight_decay: 0.0001 }
  interrupt_at: 1
- { <<: *user, plugin: { class: torch.optim.LBFGS, arguments: { lr: 0.1, max_iter: 2 } }, epochs: 1, train_images: 8 }
- { warm_up: 0.3, test_every: 2, epochs: 3 }
- { <<: *user, plugin: { class: sample_optimizers.Rateless, arguments: {} }, train_images: 8 }
- { <<: *user, plugin: { class: sample_optimizers.Habits, arguments: { lr: 0.01, lrr: 1 } }, train_images: 8 }
- { <<: *user, plugin: { class: sample_optimizers.Habits, arguments: { lr: 0.01, keeps: true, weight_decay: 0 } }, train_images: 8 }
- { <<: *user, plugin: { class: sample_optimizers.NeverAlone, arguments: {} }, train_images: 8, epochs: 1 }
- { <<: *user, plugin: { class: torch.optim.AdamW, arguments: { weight_decay: 0.1 } }, train_images: 8, epochs: 1 }
- { model: resnet18, winograd: true, epochs: 1, train_images: 4, test_images: 4 }
- { model: resnet18, large_tiles: true, epochs: 1, train_images: 4, test_images: 4 }
- { winograd: true, epochs: 1, train_images: 4, test_images: 4 }
