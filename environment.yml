# The compilers for CUDA and SYCL. With conda, mamba or micromamba:
#   conda env create --file environment.yml && conda activate bench-suite
name: bench-suite
channels:
  - conda-forge
  - nodefaults
dependencies:
  # A CUBIN needs a driver at least as new as its toolkit: lower this to 12.* for an older driver.
  - cuda-version=13.0
  - cuda-nvrtc
  - cuda-nvcc-impl
  - cuda-nvcc-tools
  - cuda-cudart-dev
  - cuda-cuobjdump
  - cuda-nvdisasm
  - dpcpp_linux-64=2025.3.2
  # SYCL's CPU device.
  - intel-opencl-rt=2025.3.2
  # For development: the workflows' linters.
  - actionlint
  - shellcheck
