package cluster

import (
	"context"
	"errors"
	"net"
	"slices"
	"sync/atomic"

	"google.golang.org/grpc"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"

	"github.com/dfgen/dfgen/runtime/peers"
)

// A pair of processes shares one connection with two streams. One has the run's
// frames. The other has notes, which must pass while frames are held back.
const (
	service      = "dfgen.cluster.v1.Peer"
	notesMethod  = "Notes"
	framesMethod = "Frames"

	maxMessage = peers.MaxFrame + len(frameMark)
	// Fixed windows spare the pings by which gRPC would size them.
	streamWindow     = 4 * peers.MaxFrame
	connectionWindow = 4 * streamWindow
	socketBuffer     = 256 << 10
)

// stream is either end of a gRPC stream. It sends a mem.BufferSlice, and receives into a *[]byte.
type stream interface {
	SendMsg(message any) error
	RecvMsg(message any) error
}

// rawCodec passes bytes through. It copies only to join up what arrives in pieces.
type rawCodec struct{}

func (rawCodec) Name() string { return "dfgen" }

func (rawCodec) Marshal(message any) (mem.BufferSlice, error) { return message.(mem.BufferSlice), nil }

func (rawCodec) Unmarshal(pieces mem.BufferSlice, message any) error {
	into, size := message.(*[]byte), pieces.Len()
	*into = slices.Grow((*into)[:0], size)[:size]
	pieces.CopyTo(*into)
	return nil
}

func (m *member) newServer() *grpc.Server {
	server := grpc.NewServer(
		grpc.Creds(m.certificates.forServer()),
		grpc.ForceServerCodecV2(rawCodec{}),
		grpc.MaxRecvMsgSize(maxMessage),
		grpc.MaxConcurrentStreams(2),
		grpc.StaticStreamWindowSize(streamWindow),
		grpc.StaticConnWindowSize(connectionWindow),
		grpc.ReadBufferSize(socketBuffer),
		grpc.WriteBufferSize(socketBuffer),
		grpc.WaitForHandlers(true),
	)
	server.RegisterService(&grpc.ServiceDesc{ServiceName: service, Streams: []grpc.StreamDesc{
		serve(notesMethod, m.answer),
		serve(framesMethod, func(w *wire, frames stream) {
			select {
			case w.frames <- frames:
			default:
				w.cut(errBroken)
			}
		}),
	}}, nil)
	return server
}

// serve gives a method whose streams stay open for as long as their wires.
func serve(method string, take func(*wire, stream)) grpc.StreamDesc {
	return grpc.StreamDesc{StreamName: method, ClientStreams: true, ServerStreams: true, Handler: func(_ any, s grpc.ServerStream) error {
		caller, _ := peer.FromContext(s.Context())
		w := caller.Addr.(wireAddr).wire
		take(w, s)
		<-w.life.Done()
		return nil
	}}
}

// openStreams speaks gRPC on a wire that this process has dialled.
func (m *member) openStreams(w *wire) (notes, frames stream, err error) {
	credentials, err := m.certificates.forClient()
	if err != nil {
		return nil, nil, err
	}
	var used atomic.Bool
	client, err := grpc.NewClient("passthrough:///peer",
		grpc.WithContextDialer(func(context.Context, string) (net.Conn, error) {
			if used.Swap(true) {
				return nil, errBroken
			}
			return w, nil
		}),
		grpc.WithTransportCredentials(credentials),
		grpc.WithDefaultCallOptions(grpc.ForceCodecV2(rawCodec{}), grpc.MaxCallRecvMsgSize(maxMessage), grpc.MaxRetryRPCBufferSize(0)),
		grpc.WithStaticStreamWindowSize(streamWindow),
		grpc.WithStaticConnWindowSize(connectionWindow),
		grpc.WithReadBufferSize(socketBuffer),
		grpc.WithWriteBufferSize(socketBuffer),
	)
	if err != nil {
		return nil, nil, err
	}
	// The client outlives the opening of the streams, whose error says why a handshake failed.
	defer m.tasks.Go(func() {
		<-w.life.Done()
		_ = client.Close() // it fails only if called twice
	})
	open := func(method string) (stream, error) {
		return client.NewStream(m.life, &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, "/"+service+"/"+method)
	}
	if frames, err = open(framesMethod); err == nil {
		notes, err = open(notesMethod)
	}
	if err != nil {
		return nil, nil, errors.New(status.Convert(err).Message())
	}
	return notes, frames, nil
}
