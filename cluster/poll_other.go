//go:build !unix

package cluster

import (
	"io"
	"net"
)

func readerOf(conn net.Conn) io.Reader { return conn }
