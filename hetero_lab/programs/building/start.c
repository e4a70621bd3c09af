// Compiled for each installation, with PYTHON defined, and linked into every program.

const char hl_python[] = PYTHON;

// Nothing else names the channel's constructor, so the linker would leave it out.
void hl_begin_early(void);
void (*const hl_start)(void) = hl_begin_early;
