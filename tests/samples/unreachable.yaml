# Code that `make same-numbers` lets pass although no sample executes it, each with the reason.
# A name ends in the digest of that code, so an edit to the code ends its exemption.
in_chunks-c1691de7: Needs a GPU.
augmented_batches-9d0c04c3: Needs a GPU.
image_classifier-aa7f4ce4: Needs a GPU, and only decides on a warning.
image_classifier-355dc2c1: Needs a GPU, and only decides on a warning.
Gradients-6378db52: &graph Needs a GPU. tests/adam/test_gradients.py rehearses it.
Gradients-dade6a2d: *graph
Gradients-428f2e9a: *graph
Gradients-fc2961e0: *graph
Gradients-2846ae9a: *graph
record-74608149: *graph
record-3acc3d43: *graph
Added-1c429aa3: Only a user's code passes a class, and no stored run of ours.
