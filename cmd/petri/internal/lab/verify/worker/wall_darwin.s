#include "textflag.h"

TEXT trampoline<>(SB), NOSPLIT, $0-0
	JMP libc_sandbox_init(SB)

GLOBL ·sandboxInit(SB), RODATA, $8
DATA ·sandboxInit(SB)/8, $trampoline<>(SB)
