"""What the tests share: a project on disk, the GPU, and outside programs."""
