// The stated limits, as docs/reference.md lists them.
#pragma once

#define MIB (1024LL * 1024)

#define LIMIT_SOURCE_BYTES (2 * MIB) // A script, or its kernel source with all includes.
#define LIMIT_INCLUDE_DEPTH 32
#define LIMIT_SCRIPT_SECONDS 1
#define LIMIT_SCRIPT_BYTES (256 * MIB)
#define LIMIT_INPUT_FILE_BYTES (256 * MIB)
#define LIMIT_BUFFER_BYTES (1024 * 1024 * MIB) // All of a plan's buffers together.
#define LIMIT_BUFFERS 256
#define LIMIT_OPS 20000
#define LIMIT_LABELS 32
#define LIMIT_STREAMS 64
#define LIMIT_ARGUMENTS 64
#define LIMIT_OUTPUT_BYTES 16384
#define LIMIT_PROGRAM_BYTES (16 * MIB) // One source file of a whole program.
#define LIMIT_PROGRAM_FILES 1000
#define LIMIT_PROGRAM_OUTPUT_BYTES MIB
#define LIMIT_FINGERPRINT_BYTES (1024 * MIB) // Of what a program copies back, to be compared.
#define LIMIT_REPLAYED_CALLS 10000
#define LIMIT_NVCC_SECONDS 300
#define LIMIT_STANDIN_SECONDS 60 // Inside the stand-in's calls, in one run of a program.
#define LIMIT_DAY_SECONDS 86400  // For what the user has asked to run to its end.
#define LIMIT_COMPILE_SECONDS 60
#define LIMIT_SUBMISSION_BYTES (256 * 1024LL) // With its headers.
#define LIMIT_SUBMISSION_COMPILE_SECONDS 20   // Of processor time, for each build.
#define LIMIT_SUBMISSION_PTX_BYTES (16 * MIB)
#define LIMIT_CELL_BYTES (2048 * MIB) // For compiling or simulating one submission.
#define LIMIT_MESSAGE_BYTES (512 * MIB)
#define LIMIT_RECORDING_BYTES (256 * MIB)
