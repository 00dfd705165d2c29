#include <stdint.h>

#include <R_ext/Rdynload.h>
#include <Rinternals.h>

SEXP nembed_call(SEXP call, SEXP attend);

/* Rust sets the lowest bit of a message or of a jump that R began, so that R leaves only after Rust has cleaned up. */
static SEXP engine(SEXP call, SEXP attend) {
    uintptr_t answer = (uintptr_t)nembed_call(call, attend);
    SEXP value = (SEXP)(answer & ~(uintptr_t)1);
    if (answer & 1) {
        if (TYPEOF(value) == CHARSXP) Rf_error("%s", CHAR(value));
        R_ContinueUnwind(value);
    }
    return value;
}

static const R_CallMethodDef calls[] = {{"engine", (DL_FUNC)&engine, 2}, {NULL, NULL, 0}};

void R_init_nembed(DllInfo *library) {
    R_registerRoutines(library, NULL, calls, NULL, NULL);
    R_useDynamicSymbols(library, FALSE);
}
