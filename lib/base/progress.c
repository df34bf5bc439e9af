/*
 * A thread draws the line, so it moves while the command waits for a server or a lock.
 *
 * Commands that share a terminal agree through advisory locks, which end with their process. The
 * one that draws holds a byte of the terminal, numbered by its process group. Each also marks its
 * ends of a pipe: the first in a pipe draws, and knows whether a foreign program, which may print
 * at any time, reads its output.
 */
#include "base/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

#define ERASE "\r\033[K"

enum {
	TICKS_A_SECOND = 5,
	LONGEST_LINE = 120,
	READER_BYTE = 0,
	WRITER_BYTE = 1,
};

static pthread_once_t surveyed = PTHREAD_ONCE_INIT;
static bool is_on;
static bool output_is_terminal;
static bool output_is_pipe;

static atomic_int shown_unit;
static atomic_uint_least64_t count;
static atomic_int percent = -1;
static atomic_bool is_drawn;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER; /* of the rest */
static const char *stage;
static const char *awaited;
static bool is_started;
static bool is_stopped;
static int quiet_ticks = TICKS_A_SECOND; /* that must pass before the line is drawn */
static struct timespec began;

static bool
is_pipe(int fd)
{
	struct stat status;

	return fstat(fd, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
}

static bool
set_lock(int fd, short type, off_t byte)
{
	struct flock lock = {.l_type = type, .l_start = byte, .l_len = 1};

	return fcntl(fd, F_SETLK, &lock) == 0;
}

static bool
is_held_by_another(int fd, off_t byte)
{
	struct flock lock = {.l_type = F_WRLCK, .l_start = byte, .l_len = 1};

	return fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

static bool
is_in_foreground(void)
{
	return tcgetpgrp(STDERR_FILENO) == getpgrp();
}

static void
put_text(const char *text)
{
	if (write(STDERR_FILENO, text, strlen(text)) < 0)
		is_drawn = false;
}

/* Once the job is in the background, the line is the shell's. */
static void
erase(void)
{
	if (is_drawn && is_in_foreground())
		put_text(ERASE);
	is_drawn = false;
}

static bool
has_foreign_reader(void)
{
	return output_is_pipe && !is_held_by_another(STDOUT_FILENO, READER_BYTE);
}

/* A pager or a prompt for a password has taken the terminal out of its usual mode. */
static bool
is_terminal_free(void)
{
	struct termios mode;

	return is_in_foreground() && tcgetattr(STDERR_FILENO, &mode) == 0 &&
	    (mode.c_lflag & (ICANON | ECHO)) == (ICANON | ECHO);
}

static bool
may_draw(void)
{
	int unread = 0;

	if (has_foreign_reader())
		ioctl(STDOUT_FILENO, FIONREAD, &unread);
	return (stage || awaited) && !unread && is_terminal_free() &&
	    !(is_pipe(STDIN_FILENO) && is_held_by_another(STDIN_FILENO, WRITER_BYTE));
}

static void
spell_amount(char *text, size_t size)
{
	static const char *const units[] = {[PROGRESS_LINES_READ] = "line",
	    [PROGRESS_LINES_WRITTEN] = "record",
	    [PROGRESS_ROWS_READ] = "row"};
	uint64_t done = count;

	if (percent >= 0)
		snprintf(text, size, ", %d%%", (int)percent);
	else if (done && shown_unit != PROGRESS_TIME)
		snprintf(text, size, ", %" PRIu64 " %s%s", done, units[shown_unit],
		    done == 1 ? "" : "s");
}

/* The cursor goes back to the line's start, so that the shell's prompt never follows it. */
static void
draw(void)
{
	struct winsize window = {0};
	struct timespec now;
	char amount[48] = "";
	char line[LONGEST_LINE];
	char whole[LONGEST_LINE + 8];

	ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
	clock_gettime(CLOCK_MONOTONIC, &now);
	if (!awaited)
		spell_amount(amount, sizeof amount);
	snprintf(line, sizeof line, "%.30s: %s%.30s%.30s, %d s", program_invocation_short_name,
	    awaited ? "waiting for " : "", awaited ? awaited : stage, amount,
	    (int)(now.tv_sec - began.tv_sec - (now.tv_nsec < began.tv_nsec)));
	snprintf(whole, sizeof whole, "\r%.*s\033[K\r", window.ws_col - 1, line);
	is_drawn = true;
	put_text(whole);
}

static void
tick(void)
{
	if (quiet_ticks > 0)
		quiet_ticks--;
	if (!is_stopped && !quiet_ticks && may_draw() &&
	    set_lock(STDERR_FILENO, F_WRLCK, getpgrp())) {
		draw();
		return;
	}
	if (is_terminal_free())
		erase();
	is_drawn = false;
	set_lock(STDERR_FILENO, F_UNLCK, getpgrp());
}

static void *
keep_ticking(void *unused)
{
	for (;;) {
		usleep(1000000 / TICKS_A_SECOND);
		pthread_mutex_lock(&mutex);
		tick();
		pthread_mutex_unlock(&mutex);
	}
	return unused;
}

static void
erase_and_die(int number)
{
	erase();
	raise(number);
}

static void
catch_if_fatal(int number)
{
	struct sigaction action;

	if (sigaction(number, NULL, &action) < 0 || action.sa_handler != SIG_DFL)
		return;
	action = (struct sigaction){.sa_handler = erase_and_die, .sa_flags = SA_RESETHAND};
	sigaction(number, &action, NULL);
}

/* A child of fork has no such thread, and its output goes to its parent. */
static void
leave_to_parent(void)
{
	pthread_mutex_init(&mutex, NULL);
	is_drawn = false;
	output_is_terminal = false;
	output_is_pipe = false;
}

static void
start(void)
{
	sigset_t all;
	sigset_t before;
	pthread_t thread;

	is_started = true;
	clock_gettime(CLOCK_MONOTONIC, &began);
	if (is_pipe(STDIN_FILENO))
		set_lock(STDIN_FILENO, F_RDLCK, READER_BYTE);
	if (output_is_pipe)
		set_lock(STDOUT_FILENO, F_WRLCK, WRITER_BYTE);
	catch_if_fatal(SIGINT);
	catch_if_fatal(SIGTERM);
	catch_if_fatal(SIGPIPE);
	atexit(progress_stop);
	pthread_atfork(NULL, NULL, leave_to_parent);
	/* The thread takes none of the command's signals. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	if (pthread_create(&thread, NULL, keep_ticking, NULL) == 0)
		pthread_detach(thread);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void
survey(void)
{
	const char *terminal = getenv("TERM");
	int cause = errno;

	is_on = terminal && strcmp(terminal, "dumb") != 0 && isatty(STDERR_FILENO);
	output_is_terminal = is_on && isatty(STDOUT_FILENO);
	output_is_pipe = is_on && is_pipe(STDOUT_FILENO);
	errno = cause;
}

/* Returns whether there is a terminal, and then holds the mutex. */
static bool
enter(void)
{
	pthread_once(&surveyed, survey);
	if (is_on)
		pthread_mutex_lock(&mutex);
	return is_on;
}

void
progress_stage(const char *doing, enum progress_unit unit)
{
	if (!enter())
		return;
	if (!is_started)
		start();
	stage = doing;
	shown_unit = unit;
	count = 0;
	percent = -1;
	pthread_mutex_unlock(&mutex);
}

void
progress_offer_stage(const char *doing, enum progress_unit unit)
{
	if (!stage)
		progress_stage(doing, unit);
}

void
progress_count(enum progress_unit unit)
{
	if (shown_unit == (int)unit)
		count++;
}

void
progress_share(uint64_t done, uint64_t total)
{
	if (is_drawn && total)
		percent = (int)(done * 100 / total);
}

void
progress_wait(const char *what)
{
	if (!enter())
		return;
	if (!is_started)
		start();
	awaited = what;
	pthread_mutex_unlock(&mutex);
}

void
progress_make_way(int fd)
{
	if (!enter())
		return;
	if (fd == STDERR_FILENO || output_is_terminal || has_foreign_reader()) {
		/* The line may be that of another command of the pipe. */
		if (is_held_by_another(STDERR_FILENO, getpgrp()))
			is_drawn = true;
		erase();
		quiet_ticks = TICKS_A_SECOND;
	}
	pthread_mutex_unlock(&mutex);
}

void
progress_note_input(int fd)
{
	pthread_once(&surveyed, survey);
	if (is_on && isatty(fd))
		progress_stop();
}

void
progress_stop(void)
{
	if (!enter())
		return;
	erase();
	is_stopped = true;
	pthread_mutex_unlock(&mutex);
}
