// The front end's side of the protocol: a worker on this machine, or at the far end of a command
// such as ssh.
#pragma once

#include "base/wire.h"

typedef struct Client Client;

// Called from the main loop with each message, and once with NULL and the reason when the worker
// has gone.
typedef void ClientListener(const json_t *message, const GError *loss, void *data);

// `via` is a command line or NULL, and `worker` a path or NULL. A worker that owes a reply and
// stays silent for somewhat longer than `timeout_s` counts as gone.
Client *client_new(const char *via, const char *worker, double timeout_s, ClientListener *listener,
                   void *data, GError **error);
// Ends the worker's input, and waits briefly for it to leave.
void client_free(Client *client);
// Never blocks. Takes the message's reference.
void client_send(Client *client, json_t *message);
// Sends an input file, unless the worker has it. Never blocks, and keeps a reference to `bytes`
// until they are out.
void client_send_file(Client *client, const char *digest, GBytes *bytes);
// Has the worker drop older files, if it holds too many. Call it once a plan's own have been sent:
// those that were named since the last call stay.
void client_trim_files(Client *client);
// Whether the worker has introduced itself.
bool client_is_ready(const Client *client);
// While set, what the command prints on standard error is passed on, so that a wait in a queue
// shows.
void client_set_echo(Client *client, bool echo);
