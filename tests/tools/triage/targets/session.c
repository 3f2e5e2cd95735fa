// Wants a login, then the token from its own reply, then a command, which crashes it.
//
//   session tcp|udp|unix|fork|daemon|client [TOKEN]
//
// Without TOKEN it makes one up. Each message is one line.
#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

static const char* given_token;

static void talk(int connection) {
  enum { stranger, named, trusted } state = stranger;
  char token[32] = "";
  for (;;) {
    char line[256] = "";
    struct sockaddr_storage peer;
    socklen_t peer_size = sizeof peer;
    const ssize_t size =
        recvfrom(connection, line, sizeof line - 1, 0, (struct sockaddr*)&peer, &peer_size);
    if (size <= 0) return;
    if (line[size - 1] != '\n') continue;
    line[size - 1] = 0;

    const char* reply = "no";
    if (state == stranger && strcmp(line, "LOGIN admin") == 0) {
      unsigned long long number = 0;
      if (getrandom(&number, sizeof number, 0) < 0) return;
      snprintf(token, sizeof token, "%016llx", number);
      if (given_token) snprintf(token, sizeof token, "%s", given_token);
      reply = token;
      state = named;
    } else if (state == named && strncmp(line, "AUTH ", 5) == 0 && strcmp(line + 5, token) == 0) {
      reply = "yes";
      state = trusted;
    } else if (state == trusted && strcmp(line, "ERASE") == 0) {
      *(volatile char*)0 = 0;
    }
    sendto(connection, reply, strlen(reply), MSG_NOSIGNAL,
           peer_size ? (struct sockaddr*)&peer : NULL, peer_size);
  }
}

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  const char* mode = argv[1];
  given_token = argv[2];
  const int is_unix = strcmp(mode, "unix") == 0;
  const int is_udp = strcmp(mode, "udp") == 0;
  const struct sockaddr_in port = {AF_INET, htons(4217), {htonl(INADDR_LOOPBACK)}, {0}};
  const struct sockaddr_un path = {AF_UNIX, "session.socket"};
  const struct sockaddr* address = is_unix ? (const void*)&path : (const void*)&port;
  const socklen_t size = is_unix ? sizeof path : sizeof port;
  const int own = socket(address->sa_family, is_udp ? SOCK_DGRAM : SOCK_STREAM, 0);

  if (strcmp(mode, "client") == 0) {
    if (connect(own, address, size) != 0) return 1;
    talk(own);
    return 0;
  }
  if (strcmp(mode, "daemon") == 0 && daemon(1, 1) != 0) return 1;
  if (bind(own, address, size) != 0 || (!is_udp && listen(own, 1) != 0)) return 1;
  while (is_udp) talk(own);
  for (;;) {
    const int connection = accept(own, NULL, NULL);
    if (connection < 0) return 1;
    if (strcmp(mode, "fork") != 0) {
      talk(connection);
    } else if (fork() == 0) {
      talk(connection);
      return 0;
    }
    close(connection);
    wait(NULL);
  }
}
