# `make docs` writes this file, and `make figures` the files that it lists.
# The codechecker adds the entries `codechecker` and `report`.
---
version: https://codecheck.org.uk/spec/config/1.0/
manifest:
- file: figures/quick/fig_3_1.png
  comment: 'Figure 3.1: SGD against ridge regression'
- file: figures/quick/fig_4_1.png
  comment: 'Figure 4.1: training loss by width'
- file: figures/quick/fig_4_2.png
  comment: 'Figure 4.2: distance from the initialisation'
- file: figures/quick/fig_4_3.png
  comment: 'Figure 4.3: activations changed'
- file: figures/quick/table_5_1.md
  comment: 'Table 5.1: published bounds'
- file: figures/quick/fig_5_1.png
  comment: 'Figure 5.1: the least width that fits'
- file: figures/quick/table_6_1.md
  comment: 'Table 6.1: Adam against SGD on CIFAR-10'
- file: figures/quick/fig_6_1.png
  comment: 'Figure 6.1: AlexNet''s first layer'
- file: figures/quick/table_6_2.md
  comment: 'Table 6.2: Adam against GD on the patch model'
- file: figures/quick/fig_6_2.png
  comment: 'Figure 6.2: feature learning and noise memorisation'
- file: figures/quick/volterra_fig_1.png
  comment: 'Volterra Figure 1: the loss around Psi'
- file: figures/quick/volterra_fig_2.png
  comment: 'Volterra Figure 2: the resolvent''s entries'
- file: figures/quick/volterra_fig_3.png
  comment: 'Volterra Figure 3: the risk around Omega'
- file: figures/quick/review.md
  comment: The verdicts, and whether they agree with the record
