package main

import "testing"

func TestEachRemovalFindsItsCode(t *testing.T) {
	if _, err := writeOverlay(t.TempDir()); err != nil {
		t.Error(err)
	}
}
