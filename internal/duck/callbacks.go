package duck

/*
// Exporting DuckDB's symbols costs 8 MB of memory. Published extensions link their own copy, and need none.
#cgo linux LDFLAGS: -Wl,--no-export-dynamic

#include <stdint.h>
#include <stdlib.h>

void scaupRelease(void *);
void scaupFeedBind(void *);
void scaupFeedInit(void *);
void scaupFeedScan(void *, void *);
void scaupReplaceTable(void *, char *, void *);
void scaupScalarFunction(void *, void *, void *);
*/
import "C"

import (
	"runtime/cgo"
	"unsafe"

	capi "github.com/duckdb/duckdb-go-bindings"
)

// The functions that DuckDB calls, and the Go values that it holds for them.
var (
	releaseCallback        = C.scaupRelease
	feedBindCallback       = C.scaupFeedBind
	feedInitCallback       = C.scaupFeedInit
	feedScanCallback       = C.scaupFeedScan
	replaceTableCallback   = C.scaupReplaceTable
	scalarFunctionCallback = C.scaupScalarFunction
)

// lend gives C a pointer that stands for value until releaseCallback is called with it.
func lend(value any) unsafe.Pointer {
	box := C.malloc(C.sizeof_uintptr_t)
	*(*cgo.Handle)(box) = cgo.NewHandle(value)
	return box
}

func borrow[T any](box unsafe.Pointer) T {
	value, _ := (*cgo.Handle)(box).Value().(T)
	return value
}

//export scaupRelease
func scaupRelease(box unsafe.Pointer) {
	(*cgo.Handle)(box).Delete()
	C.free(box)
}

//export scaupFeedBind
func scaupFeedBind(info unsafe.Pointer) { bindFeed(capi.BindInfo{Ptr: info}) }

//export scaupFeedInit
func scaupFeedInit(info unsafe.Pointer) { initFeed(capi.InitInfo{Ptr: info}) }

//export scaupFeedScan
func scaupFeedScan(info, out unsafe.Pointer) {
	scanFeed(capi.FunctionInfo{Ptr: info}, capi.DataChunk{Ptr: out})
}

//export scaupReplaceTable
func scaupReplaceTable(info unsafe.Pointer, name *C.char, db unsafe.Pointer) {
	if C.GoString(name) == LastResult {
		borrow[*DB](db).replaceLast(capi.ReplacementScanInfo{Ptr: info})
	}
}

//export scaupScalarFunction
func scaupScalarFunction(info, in, out unsafe.Pointer) {
	callScalarFunction(capi.FunctionInfo{Ptr: info}, capi.DataChunk{Ptr: in}, capi.Vector{Ptr: out})
}
