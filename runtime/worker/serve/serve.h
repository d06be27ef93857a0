// The worker's side of the protocol, which docs/formats.md describes.
#pragma once

// Answers requests until standard input ends. Returns the exit status.
int serve_requests(void);
