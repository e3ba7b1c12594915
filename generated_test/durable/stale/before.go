//go:build !edited

package main

type total struct{ sum int }
