package main

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"net/http"
	"strings"
	"time"
)

// Request is a file that a client is waiting for.
type Request struct {
	Name   string
	answer chan answer
}

type answer struct {
	body []byte
	err  error
}

// Page is a request with its file.
type Page struct {
	Request
	Body []byte
}

// Send answers the request.
func (p Page) Send() { p.answer <- answer{body: p.Body} }

// Refuse answers it with an error.
func (r Request) Refuse(err error) { r.answer <- answer{err: err} }

// Listener hands each HTTP request to the dataflow, and waits for its answer.
type Listener chan<- Request

func (l Listener) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	request := Request{strings.TrimPrefix(r.URL.Path, "/"), make(chan answer, 1)}
	select {
	case l <- request:
	case <-r.Context().Done():
		return
	}
	select {
	case a := <-request.answer:
		if a.err != nil {
			status := statusOf(a.err)
			http.Error(w, http.StatusText(status), status)
			return
		}
		http.ServeContent(w, r, request.Name, time.Time{}, bytes.NewReader(a.body))
	case <-r.Context().Done():
	}
}

func statusOf(err error) int {
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, fs.ErrInvalid):
		return http.StatusNotFound
	case errors.Is(err, fs.ErrPermission):
		return http.StatusForbidden
	case errors.Is(err, context.DeadlineExceeded):
		return http.StatusGatewayTimeout
	}
	return http.StatusInternalServerError
}
