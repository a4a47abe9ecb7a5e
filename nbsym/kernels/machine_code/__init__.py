"""A program as machine code: recorded (`tracing`), written for LLVM (`source`), compiled and launched."""
