// Many courses carry their own copy of the first cl.hpp, which includes this for three types.
#pragma once

#ifndef CL_HPP_
#error "programs have no OpenGL here"
#endif

typedef unsigned int GLenum;
typedef int GLint;
typedef unsigned int GLuint;
