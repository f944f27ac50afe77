alphabet w r i 0 1
(w0(i0|i1|r0)*|w1(i0|i1|r1)*)+
