/* A router's daemon. It reads its settings from the root, goes into the background, and takes a
 * login and then requests. A request to rename the router may overflow the stack. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { magic = 0x52545231, rename_code = 0x0e17 };

struct request {
  uint32_t magic;
  uint16_t code;
  uint16_t length;
  char text[248];
};

static char login[64];

__attribute__((noipa)) static int set_name(const struct request* request) {
  char name[16];
  memcpy(name, request->text, ntohs(request->length) % sizeof request->text);
  return write(open("/etc/hostname", O_WRONLY | O_TRUNC), name, sizeof name) > 0;
}

__attribute__((noipa)) const char* answer(const void* bytes, size_t size) {
  struct request request = {0};
  memcpy(&request, bytes, size < sizeof request ? size : sizeof request);
  if (ntohl(request.magic) != magic || ntohs(request.code) != rename_code) return "unknown\n";
  return set_name(&request) ? "renamed\n" : "failed\n";
}

static void serve(int client) {
  char message[256] = {0};
  if (read(client, message, sizeof message - 1) <= 0 || strcmp(message, login) != 0) return;
  for (ssize_t size; (size = read(client, message, sizeof message)) > 0;) {
    dprintf(client, "%s", answer(message, size));
  }
}

int main(void) {
  FILE* settings = fopen("/etc/config/daemon", "r");
  int port;
  if (settings == NULL || fscanf(settings, "port %d login %63s", &port, login) != 2) return 1;
  const struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(port)};
  const int server = socket(AF_INET, SOCK_STREAM, 0);
  if (bind(server, (const void*)&address, sizeof address) != 0 || listen(server, 4) != 0) return 2;
  if (daemon(0, 0) != 0) return 3;
  for (;;) {
    const int client = accept(server, NULL, NULL);
    serve(client);
    close(client);
  }
}
