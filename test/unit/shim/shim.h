/*
 * shim.h
 *		The little of the server that the pure parts of src need, so that they run without one.
 *
 * Strings, hashing and sorting come from the server's own libpgcommon and libpgport.
 */
#ifndef FLOWRULES_TEST_SHIM_H
#define FLOWRULES_TEST_SHIM_H

/* Runs a job, and returns the SQLSTATE of its error, or zero. */
extern int shim_attempt(void (*job)(void *arg), void *arg);
extern const char *shim_error_message(void);

/* Cancels whatever runs once it has checked for interrupts this many times. */
extern void shim_cancel_after(int64 checks);

#endif
