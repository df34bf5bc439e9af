/*
 * usage: delay-proxy TARGET_PORT MICROSECONDS [LOG]
 *
 * Puts a server on loopback at a distance. It prints a port of its own, and runs until it is
 * killed. A round trip begins when a client speaks first, or after the server has. Only those first
 * bytes wait, so bandwidth is not limited. Before they go on, a line that shows how they start is
 * appended to LOG: its lines count the round trips, and it may be emptied at any time.
 */
#include <arpa/inet.h>
#include <ctype.h>
#include <err.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sysexits.h>
#include <time.h>
#include <unistd.h>

enum {
	CHUNK_BYTES = 1 << 18,
	SHOWN_BYTES = 300,
	MICROSECONDS_A_SECOND = 1000000,
	MOST_MICROSECONDS = 60 * MICROSECONDS_A_SECOND,
};

struct link {
	int client;
	int server;
	struct timespec delay;
	int log; /* or -1 */
	atomic_bool is_answered;
};

static long
read_number(const char *text, long most)
{
	char *end;
	long number = strtol(text, &end, 10);

	if (end == text || *end || number < 0 || number > most)
		errx(EX_USAGE, "\"%s\" is no number from 0 to %ld", text, most);
	return number;
}

static struct sockaddr_in
loopback(long port)
{
	return (struct sockaddr_in){.sin_family = AF_INET,
	    .sin_port = htons((uint16_t)port),
	    .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
}

static bool
write_all(int to, const char *bytes, ssize_t len)
{
	while (len > 0) {
		ssize_t written = write(to, bytes, (size_t)len);

		if (written < 0)
			return false;
		bytes += written;
		len -= written;
	}
	return true;
}

static void
begin_round_trip(const struct link *link, const char *bytes, ssize_t len)
{
	char line[SHOWN_BYTES + 1];
	ssize_t shown = len < SHOWN_BYTES ? len : SHOWN_BYTES;

	for (ssize_t i = 0; i < shown; i++)
		line[i] = isprint((unsigned char)bytes[i]) ? bytes[i] : '.';
	line[shown] = '\n';
	if (link->log >= 0 && !write_all(link->log, line, shown + 1))
		err(EX_IOERR, "cannot write the log");
	nanosleep(&link->delay, NULL);
}

static void *
carry_requests(void *argument)
{
	static char bytes[CHUNK_BYTES];
	struct link *link = argument;
	ssize_t len;

	while ((len = read(link->client, bytes, sizeof bytes)) > 0) {
		if (atomic_exchange(&link->is_answered, false))
			begin_round_trip(link, bytes, len);
		if (!write_all(link->server, bytes, len))
			break;
	}
	shutdown(link->server, SHUT_WR);
	return NULL;
}

static void
carry_answers(struct link *link)
{
	static char bytes[CHUNK_BYTES];
	ssize_t len;

	while ((len = read(link->server, bytes, sizeof bytes)) > 0) {
		atomic_store(&link->is_answered, true);
		if (!write_all(link->client, bytes, len))
			break;
	}
}

/* Each connection has a process of its own, which ends when the server or the proxy does. */
static _Noreturn void
serve(struct link *link, const struct sockaddr_in *target)
{
	const int on = 1;
	pthread_t requests;

	prctl(PR_SET_PDEATHSIG, SIGTERM);
	/* Otherwise the kernel may add 50 microseconds to each sleep. */
	prctl(PR_SET_TIMERSLACK, 1);
	link->server = socket(AF_INET, SOCK_STREAM, 0);
	if (connect(link->server, (const struct sockaddr *)target, sizeof *target) < 0)
		err(EX_UNAVAILABLE, "cannot reach port %d", ntohs(target->sin_port));
	setsockopt(link->client, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
	setsockopt(link->server, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
	if (pthread_create(&requests, NULL, carry_requests, link))
		errx(EX_OSERR, "cannot start a thread");
	carry_answers(link);
	_exit(EXIT_SUCCESS);
}

static int
listen_and_tell(void)
{
	struct sockaddr_in address = loopback(0);
	socklen_t size = sizeof address;
	int listener = socket(AF_INET, SOCK_STREAM, 0);

	if (bind(listener, (const struct sockaddr *)&address, size) < 0 ||
	    listen(listener, SOMAXCONN) < 0 ||
	    getsockname(listener, (struct sockaddr *)&address, &size) < 0)
		err(EX_OSERR, "cannot listen");
	printf("%d\n", ntohs(address.sin_port));
	/* This ends a $(...) that waits for the port. */
	fclose(stdout);
	return listener;
}

int
main(int argc, char *argv[])
{
	if (argc != 3 && argc != 4)
		errx(EX_USAGE, "usage: delay-proxy TARGET_PORT MICROSECONDS [LOG]");
	const struct sockaddr_in target = loopback(read_number(argv[1], UINT16_MAX));
	long delay = read_number(argv[2], MOST_MICROSECONDS);
	struct link link = {
	    .delay = {delay / MICROSECONDS_A_SECOND, delay % MICROSECONDS_A_SECOND * 1000},
	    .log = -1,
	    .is_answered = true};

	if (argv[3] && (link.log = open(argv[3], O_WRONLY | O_CREAT | O_APPEND, 0666)) < 0)
		err(EX_CANTCREAT, "%s", argv[3]);
	signal(SIGCHLD, SIG_IGN);
	signal(SIGPIPE, SIG_IGN);
	int listener = listen_and_tell();

	while ((link.client = accept(listener, NULL, NULL)) >= 0) {
		if (fork() == 0)
			serve(&link, &target);
		close(link.client);
	}
	err(EX_OSERR, "cannot accept a connection");
}
