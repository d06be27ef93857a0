#pragma once

void arithmetic_add_tests(void);
void libraries_add_tests(void);
void merging_add_tests(void);
void digests_add_tests(void);
void textures_add_tests(void);
