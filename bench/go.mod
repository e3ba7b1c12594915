module github.com/dfgen/dfgen/bench

go 1.26.0

replace github.com/dfgen/dfgen => ../
