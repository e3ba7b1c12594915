package journal_test

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"maps"
	"slices"
	"sync"
)

// memory is a store of a user's own, and spares tests the syncs.
type memory struct {
	mu      sync.Mutex
	files   map[string][]byte
	written int
	onRead  func(ctx context.Context) error
}

func newMemory() *memory { return &memory{files: map[string][]byte{}} }

func (m *memory) clone() *memory {
	m.mu.Lock()
	defer m.mu.Unlock()
	return &memory{files: maps.Clone(m.files)}
}

func (m *memory) Lock(context.Context) (func() error, error) { return func() error { return nil }, nil }

func (m *memory) List(context.Context) ([]string, error) { return m.names(), nil }

func (m *memory) names() []string { return slices.Sorted(maps.Keys(m.clone().files)) }

func (m *memory) size() (size int) {
	for _, data := range m.clone().files {
		size += len(data)
	}
	return size
}

func (m *memory) Read(ctx context.Context, name string) ([]byte, error) {
	if m.onRead != nil {
		if err := m.onRead(ctx); err != nil {
			return nil, err
		}
	}
	if data, ok := m.clone().files[name]; ok {
		return bytes.Clone(data), nil
	}
	return nil, fs.ErrNotExist
}

func (m *memory) Write(_ context.Context, name string, content io.Reader) error {
	var data bytes.Buffer
	_, err := io.Copy(&data, content)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.files[name], m.written = data.Bytes(), m.written+data.Len()
	return err
}

func (m *memory) Remove(_ context.Context, name string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.files, name)
	return nil
}
