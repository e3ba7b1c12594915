package main

import (
	"strings"
	"testing"
)

func TestBothSidesOfEveryCaseAgree(t *testing.T) {
	for _, workers := range []int{1, 2} {
		// The first is long enough for a window to close and a key to be forgotten.
		for _, of := range []size{{"one epoch", 12_000, 12_000}, {"many epochs", 200, 1}} {
			results, err := settings{workers: workers, runs: 1, folder: t.TempDir(), progress: t.Logf}.measure(of)
			if err != nil || len(results) == 0 {
				t.Errorf("%d workers: got %d results and the error %v", workers, len(results), err)
			}
		}
	}
}

func TestDifferentChecksumsFail(t *testing.T) {
	wrong := trial{dataflow: fromSlice, plain: plainMapFilter}
	_, err := settings{runs: 1}.compare(wrong, newData(small, anyKeys, 1, ""))
	if err == nil || !strings.Contains(err.Error(), "checksum") {
		t.Errorf("got the error %v, want one about checksums", err)
	}
}
