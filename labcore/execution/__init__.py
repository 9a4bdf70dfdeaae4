"""Run one notebook in a new kernel, and return its `ExerciseResult`.

`fork_server`, `kernel_app`, `kernel_channels`, `kernel_files`, `private_api`, `figure_encoding` and
`sandbox.Sandbox` run in the kernel's process. The rest runs in the parent process, which trusts
nothing that a kernel sends.
"""
