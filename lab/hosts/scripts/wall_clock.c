/* Preloaded into an agent, this shifts its wall clock, and leaves every monotonic clock alone.
 *
 * The shift is a count of nanoseconds in the file that FAULTLAB_CLOCK names. Every process maps that file, so all see
 * a jump at once. A deadline on the wall clock is shifted back before the kernel gets it, so that a wait lasts as long
 * as was meant. `wall_clock.py` compiles this.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

#define BILLION 1000000000
/* Some calls do not say which clock a deadline is on. Ten years of seconds is more than any uptime. */
#define LONGEST_UPTIME_S 315360000
/* The C library's own function of that name. */
#define REAL(name) ({ static void *found; if (!found) found = dlsym(RTLD_NEXT, #name); (__typeof__(&name))found; })

static const volatile int64_t *shift_ns;
static int (*real_clock_gettime)(clockid_t, struct timespec *);

__attribute__((constructor)) static void map_the_shift(void) {
    real_clock_gettime = REAL(clock_gettime);
    const char *path = getenv("FAULTLAB_CLOCK");
    int file = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0) return;
    void *mapped = mmap(NULL, sizeof *shift_ns, PROT_READ, MAP_SHARED, file, 0);
    if (mapped != MAP_FAILED) shift_ns = mapped;
    close(file);
}

static int is_wall(clockid_t clock) {
    return clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_REALTIME_ALARM || clock == CLOCK_TAI;
}

/* Add the shift to a time, or with a sign of -1 take it away. */
static struct timespec shifted(struct timespec time, int sign) {
    int64_t by = shift_ns ? sign * *shift_ns : 0;
    int is_never = time.tv_sec > INT64_MAX / 2, is_invalid = time.tv_nsec < 0 || time.tv_nsec >= BILLION;
    if (is_never || is_invalid) return time;
    time.tv_sec += by / BILLION;
    time.tv_nsec += by % BILLION;
    if (time.tv_nsec < 0) time.tv_sec--, time.tv_nsec += BILLION;
    if (time.tv_nsec >= BILLION) time.tv_sec++, time.tv_nsec -= BILLION;
    return time;
}

static struct timespec for_the_kernel(struct timespec deadline) {
    return deadline.tv_sec > LONGEST_UPTIME_S ? shifted(deadline, -1) : deadline;
}

int clock_gettime(clockid_t clock, struct timespec *now) {
    /* An allocator may ask for the time before this library has been set up. */
    int failed = real_clock_gettime ? real_clock_gettime(clock, now) : syscall(SYS_clock_gettime, clock, now);
    if (!failed && is_wall(clock)) *now = shifted(*now, 1);
    return failed;
}

int gettimeofday(struct timeval *restrict now, void *restrict zone) {
    struct timespec exact;
    struct timeval *volatile wanted = now; /* it may be null, whatever the header says */
    if (zone) syscall(SYS_gettimeofday, NULL, zone);
    clock_gettime(CLOCK_REALTIME, &exact);
    if (wanted) *wanted = (struct timeval){exact.tv_sec, exact.tv_nsec / 1000};
    return 0;
}

time_t time(time_t *now) {
    struct timespec exact;
    clock_gettime(CLOCK_REALTIME, &exact);
    if (now) *now = exact.tv_sec;
    return exact.tv_sec;
}

int timespec_get(struct timespec *now, int base) {
    int result = REAL(timespec_get)(now, base);
    if (result == TIME_UTC) *now = shifted(*now, 1);
    return result;
}

int clock_nanosleep(clockid_t clock, int flags, const struct timespec *until, struct timespec *left) {
    struct timespec real = flags & TIMER_ABSTIME ? for_the_kernel(*until) : *until;
    return REAL(clock_nanosleep)(clock, flags, &real, left);
}

int timerfd_settime(int timer, int flags, const struct itimerspec *setting, struct itimerspec *old) {
    struct itimerspec real = *setting;
    if (flags & TFD_TIMER_ABSTIME) real.it_value = for_the_kernel(real.it_value);
    return REAL(timerfd_settime)(timer, flags, &real, old);
}

int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex, const struct timespec *until) {
    static __typeof__(&pthread_cond_timedwait) wait;
#ifdef __GLIBC__
    /* By its name alone, glibc may give an older function, which lays a condition out in another way. */
    if (!wait) wait = dlvsym(RTLD_NEXT, "pthread_cond_timedwait", "GLIBC_2.3.2");
#endif
    if (!wait) wait = REAL(pthread_cond_timedwait);
    struct timespec real = for_the_kernel(*until);
    return wait(condition, mutex, &real);
}

int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *until) {
    struct timespec real = for_the_kernel(*until);
    return REAL(pthread_mutex_timedlock)(mutex, &real);
}

int sem_timedwait(sem_t *semaphore, const struct timespec *until) {
    struct timespec real = for_the_kernel(*until);
    return REAL(sem_timedwait)(semaphore, &real);
}

#ifdef __GLIBC__
int pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *mutex, clockid_t clock, const struct timespec *until) {
    struct timespec real = for_the_kernel(*until);
    return REAL(pthread_cond_clockwait)(condition, mutex, clock, &real);
}

int sem_clockwait(sem_t *semaphore, clockid_t clock, const struct timespec *until) {
    struct timespec real = for_the_kernel(*until);
    return REAL(sem_clockwait)(semaphore, clock, &real);
}
#endif
