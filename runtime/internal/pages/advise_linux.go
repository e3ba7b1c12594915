package pages

import "syscall"

func adviseHuge(memory []byte) {
	_ = syscall.Madvise(memory, syscall.MADV_HUGEPAGE) // only a hint
}
