// Fileserver serves a folder over HTTP, and redoes each request that times out.
package main

//go:generate go tool dfgen

import (
	"context"
	"flag"
	"log"
	"net"
	"net/http"
	"os"
	"time"
)

func main() {
	address := flag.String("listen", "127.0.0.1:8080", "the address to listen on")
	limit := flag.Duration("timeout", time.Second, "how long one attempt at a request may take")
	log.SetFlags(0)
	if flag.Parse(); flag.NArg() != 1 {
		log.Fatal("usage: fileserver [-listen ADDRESS] [-timeout D] FOLDER")
	}
	root, err := os.OpenRoot(flag.Arg(0))
	if err != nil {
		log.Fatal(err)
	}
	socket, err := net.Listen("tcp", *address)
	if err != nil {
		log.Fatal(err)
	}
	log.Printf("serving %s at http://%s/", root.Name(), socket.Addr())
	requests := make(chan Request)
	server := &http.Server{Handler: Listener(requests), ReadHeaderTimeout: time.Minute}
	go func() { log.Fatal(server.Serve(socket)) }()
	log.Fatal(Serve(requests, root.FS(), *limit).Run(context.Background()))
}
