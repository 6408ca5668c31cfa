- steps: 2
  problem: { samples: 512, dimension: 1024, signal: 1, noise: 0.25, start: 1, penalty: 0.01, followed: risk, seed: 0 }
