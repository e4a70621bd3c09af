// Host code alone. The first argument chooses what it does, and tests find its lines by their comments.
#include <cassert>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <unistd.h>

static int sum(const int* values) { return values[0] + values[1]; }  // reads null

static int descend(int depth) {
    volatile char frame[512] = {0};
    return descend(depth + 1) + frame[0];
}

static void spin_with_a_child() {
    int child = fork();
    if (child) printf("%d %d\n", getpid(), child);
    for (;;) sleep(1);
}

int main(int count, char** words) {
    auto is = [&](const char* name) { return count > 1 && !strcmp(words[1], name); };
    volatile int zero = 0;
    printf("begun\n");
    if (is("echo")) {
        for (int i = 2; i < count; i++) printf("[%s]", words[i]);
        for (int c; (c = getchar()) != EOF;) putchar(c);
        fprintf(stderr, "to stderr\n");
        return 3;
    }
    if (is("file")) {
        char word[32];
        FILE* in = fopen("in.txt", "r");
        if (in && fscanf(in, "%31s", word) == 1) fprintf(fopen("out.txt", "w"), "%s!", word);
    }
    if (is("null")) return sum(nullptr);                           // passes null
    if (is("wild")) *(volatile int*)0x7000000 = 1;                 // writes wildly
    if (is("jump")) ((void (*)())(size_t)zero)();
    if (is("divide")) return count / zero;                         // divides
    if (is("recurse")) return descend(0);
    if (is("assert")) assert(count == 99);                         // asserts
    if (is("throw")) throw std::runtime_error("out of luck");      // throws
    if (is("abort")) abort();                                      // aborts
    if (is("killed")) raise(SIGKILL);
    if (is("twice")) {
        void* volatile block = malloc(8);
        free(block);
        free(block);  // frees twice
    }
    if (is("spin")) spin_with_a_child();
    while (is("flood")) printf("%0999d\n", 0);
}
