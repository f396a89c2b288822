// Package instance opens an empty DuckDB in memory, which takes most of a kernel's launch.
//
// Go initialises a package only after all that it imports. So that Prepare can run before the rest of the program,
// this one imports neither the bindings nor os, and declares the few C functions that it calls.
package instance

/*
#include <stdint.h>
#include <stdlib.h>

int32_t duckdb_register_static_extensions(void);
int duckdb_create_config(void **config);
int duckdb_set_config(void *config, const char *name, const char *value);
void duckdb_destroy_config(void **config);
int duckdb_open_ext(const char *path, void **database, void *config, char **error);
void duckdb_free(void *);
*/
import "C"

import (
	"errors"
	"sync/atomic"
	"syscall"
	"unsafe"
)

type opened struct {
	database unsafe.Pointer
	err      error
}

var prepared atomic.Pointer[chan opened]

// Prepare starts the work of the next Open in the background.
func Prepare() {
	// The bindings do this when they are initialised, which is later. Twice does no harm.
	C.duckdb_register_static_extensions()
	result := make(chan opened, 1)
	prepared.Store(&result)
	go func() {
		database, err := open()
		result <- opened{database, err}
	}()
}

// Open returns a duckdb_database with no temporary folder, which the caller closes.
func Open() (unsafe.Pointer, error) {
	if result := prepared.Swap(nil); result != nil {
		o := <-*result
		return o.database, o.err
	}
	return open()
}

func open() (unsafe.Pointer, error) {
	settings := map[string]string{
		"temp_directory": "",
		// People and models write x -> x.
		"lambda_syntax": "ENABLE_SINGLE_ARROW",
		// A typo should not cost the open transaction.
		"default_transaction_invalidation_policy": "SYNTACTIC_ERRORS_DO_NOT_INVALIDATE",
	}
	if offline, _ := syscall.Getenv("SCAUP_OFFLINE"); offline != "" {
		settings["autoinstall_known_extensions"] = "false"
	}
	var config, database unsafe.Pointer
	C.duckdb_create_config(&config)
	defer C.duckdb_destroy_config(&config)
	for name, value := range settings {
		if !set(config, name, value) {
			return nil, errors.New("DuckDB refused the setting " + name)
		}
	}
	var message *C.char
	if C.duckdb_open_ext(nil, &database, config, &message) != 0 {
		defer C.duckdb_free(unsafe.Pointer(message))
		return nil, errors.New(C.GoString(message))
	}
	return database, nil
}

func set(config unsafe.Pointer, name, value string) bool {
	cName, cValue := C.CString(name), C.CString(value)
	defer C.free(unsafe.Pointer(cName))
	defer C.free(unsafe.Pointer(cValue))
	return C.duckdb_set_config(config, cName, cValue) == 0
}
