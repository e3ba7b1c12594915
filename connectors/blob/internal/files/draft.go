package files

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/dfgen/dfgen/connectors/blob/internal/remote"
	"github.com/dfgen/dfgen/connectors/internal/storage"
)

const (
	// draftID is the key, in an object's metadata, of a random id.
	draftID = "dfgen"
	// memoryBytes is the size from which a draft is in a temporary file.
	memoryBytes = 8 << 20
)

// draft stays on this machine until it is whole, since an upload that breaks must start again.
type draft struct {
	remote remote.Bucket
	memory []byte
	file   *os.File
	size   int64 // of file
	named  bool  // file is yet to be removed
}

// NewDraft needs no name in the bucket.
func (b Bucket) NewDraft(_, _ string) (storage.Draft, error) { return &draft{remote: b.remote}, nil }

func (d *draft) Write(data []byte) (int, error) {
	if d.file == nil && len(d.memory)+len(data) <= memoryBytes {
		d.memory = append(d.memory, data...)
		return len(data), nil
	}
	if err := d.spill(data); err != nil {
		return 0, fmt.Errorf("keeping the object in a temporary file until it is uploaded: %w", err)
	}
	return len(data), nil
}

func (d *draft) spill(data []byte) (err error) {
	if d.file == nil {
		if d.file, err = os.CreateTemp("", "dfgen-upload-"); err != nil {
			return err
		}
		d.named = os.Remove(d.file.Name()) != nil // so that it goes with the process, where the system allows that
		data, d.memory = append(d.memory, data...), nil
	}
	count, err := d.file.Write(data)
	d.size += int64(count)
	return err
}

func (d *draft) Seal() error { return nil }

func (d *draft) Publish(ctx context.Context, key string) error {
	var content remote.Content = bytes.NewReader(d.memory)
	if d.file != nil {
		content = io.NewSectionReader(d.file, 0, d.size)
	}
	if err := d.remote.Put(ctx, key, content, map[string]string{draftID: rand.Text()}); err != nil {
		return err
	}
	return d.Discard()
}

func (d *draft) Discard() (err error) {
	if d.file != nil {
		if err = d.file.Close(); d.named {
			err = errors.Join(err, os.Remove(d.file.Name()))
		}
	}
	d.memory, d.file = nil, nil
	return err
}
