package outbox

import (
	"bytes"
	"io"
	"os"
)

// memoryLimit is the most that a spool keeps in memory, and so that a token holds.
const memoryLimit = 1 << 20

// spool is a run of bytes whose start, if there are many, is in a temporary file.
type spool struct {
	file   *os.File
	named  bool // the file has yet to be removed
	memory []byte
	size   int64
}

func (s *spool) write(data []byte) (err error) {
	s.memory, s.size = append(s.memory, data...), s.size+int64(len(data))
	if len(s.memory) <= memoryLimit {
		return nil
	}
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "dfgen-outbox-"); err != nil {
			return err
		}
		// Where an open file can be removed, not even a crash leaves it behind.
		s.named = os.Remove(s.file.Name()) != nil
	}
	_, err = s.file.Write(s.memory)
	s.memory = s.memory[:0]
	return err
}

func (s *spool) reader() io.Reader {
	if s.file == nil {
		return bytes.NewReader(s.memory)
	}
	return io.MultiReader(io.NewSectionReader(s.file, 0, s.size-int64(len(s.memory))), bytes.NewReader(s.memory))
}

func (s *spool) close() (err error) {
	if s.file != nil {
		if err = s.file.Close(); s.named {
			err = os.Remove(s.file.Name())
		}
	}
	*s = spool{}
	return err
}
