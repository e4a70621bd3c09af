#include "../include/parts.h"

const char *greeting(void) {
  const char *class = "hello";
  return class;
}
