NVCC = nvcc
FLAGS = -O0 -g -G -lineinfo -std=c++14 -arch=sm_80 -gencode arch=compute_80,code=sm_80 -Iinclude -DBIAS=100 \
	-Xcompiler "-fPIC -Wno-unused" -I/usr/local/cuda/include -MMD

course: main.o libparts.a
	$(NVCC) -rdc=true main.o -L. -L/usr/local/cuda/lib64 -lparts -lcudart -lm -o $@

libparts.a: scale.o total.o greeting.o
	$(NVCC) -lib $^ -o $@

%.o: src/%.cu
	$(NVCC) $(FLAGS) -dc $< -o $@
%.o: src/%.cpp
	$(NVCC) $(FLAGS) -c $<
%.o: src/%.c
	$(NVCC) -Iinclude -c $<
