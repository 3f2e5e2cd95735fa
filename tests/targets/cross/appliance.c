/* A program in a firmware image, which expects the image to be all that there is. */
#include <sys/socket.h>
#include <sys/un.h>

#include "../programs/script.h"

static int holds(const char* path, const char* expected) {
  char text[64] = {0};
  return read(open(path, O_RDONLY), text, sizeof text - 1) >= 0 && strcmp(text, expected) == 0;
}

static int leads_to(const char* link, const char* expected) {
  char text[64] = {0};
  return readlink(link, text, sizeof text - 1) > 0 && strcmp(text, expected) == 0;
}

static void look_around(const char* input) {
  char path[4096];
  struct stat status;
  EXPECT(holds("/etc/model", "R7") && holds("/../../etc/../config/model", "R7"));
  EXPECT(leads_to("/etc/model", "/config/model") && leads_to("/proc/self/exe", "/bin/appliance"));
  EXPECT(lstat("/etc/model", &status) == 0 && S_ISLNK(status.st_mode));
  EXPECT(open("/etc/passwd", O_RDONLY) < 0 && errno == ENOENT);
  EXPECT(open("/etc/loop", O_RDONLY) < 0 && errno == ELOOP);
  EXPECT(stat("/dev/null", &status) == 0 && S_ISCHR(status.st_mode));
  EXPECT(open("/proc/../etc/passwd", O_RDONLY) < 0 && holds("/proc/../etc/model", "R7"));
  EXPECT(open("../../../../../../../../../../../../etc/passwd", O_RDONLY) < 0 && errno == ENOENT);
  EXPECT(realpath(input, path) != NULL && holds(path, "look"));
  EXPECT(chdir("/etc") == 0 && getcwd(path, sizeof path) != NULL && strcmp(path, "/etc") == 0);
  EXPECT(holds("model", "R7") && holds("../../../etc/model", "R7"));
}

static void change_things(void) {
  EXPECT(write(open("/etc/state", O_WRONLY | O_CREAT | O_EXCL, 0600), "up", 2) == 2);
  EXPECT(rename("/etc/state", "/config/state") == 0 && unlink("/etc/model") == 0);
  EXPECT(symlink("/config/state", "/etc/model") == 0 && holds("/etc/model", "up"));
}

static void listen_to_itself(void) {
  const struct sockaddr_un address = {AF_UNIX, "/config/socket"};
  const int server = socket(AF_UNIX, SOCK_DGRAM, 0);
  EXPECT(bind(server, (void*)&address, sizeof address) == 0 && access("/config/socket", F_OK) == 0);
  EXPECT(connect(socket(AF_UNIX, SOCK_DGRAM, 0), (void*)&address, sizeof address) == 0);
  EXPECT(sendto(socket(AF_UNIX, SOCK_DGRAM, 0), "x", 1, 0, (void*)&address, sizeof address) == 1);
}

int main(int argc, char** argv) {
  EXPECT(holds("/etc/model", "R7"));
  read_wish(argv[1]);
  if (asked("look")) look_around(argv[1]);
  if (asked("change")) change_things();
  if (asked("socket")) listen_to_itself();
  if (asked("named")) EXPECT(holds(argv[2], "mine"));
  if (asked("system")) return WEXITSTATUS(system("[ $(cat /etc/model) = R7 ] && exit 31"));
  if (asked("script")) execl("/bin/script", "script", NULL);
  if (asked("foreign")) return execl("/bin/foreign", "foreign", NULL), errno;
  if (asked("host")) return execl("/usr/bin/true", "true", NULL), errno;
  return 0;
}
