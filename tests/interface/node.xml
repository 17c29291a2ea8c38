<?xml version="1.0" encoding="UTF-8"?>
<!-- Two packages of a core each. The first has two GPUs, joined by NVLink, and a NIC. The
     second has two Xeon Phis. -->
<topology version="2.0">
  <object type="Machine" os_index="0" cpuset="0x3" complete_cpuset="0x3" nodeset="0x3" complete_nodeset="0x3">
    <object type="Package" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1">
      <object type="NUMANode" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1"/>
      <object type="Core" os_index="0" cpuset="0x1" complete_cpuset="0x1">
        <object type="PU" os_index="0" cpuset="0x1" complete_cpuset="0x1"/>
      </object>
      <object type="Bridge">
        <object type="PCIDev" pci_busid="0000:01:00.0" pci_type="0302 [10de:1db1] [0000:0000] 00" pci_link_speed="16">
          <object type="OSDev" name="nvml0" osdev_type="1" gp_index="1000">
            <info name="GPUModel" value="Example"/>
            <info name="NVIDIAUUID" value="GPU-aaaa"/>
          </object>
        </object>
        <object type="PCIDev" pci_busid="0000:02:00.0" pci_type="0302 [10de:1db1] [0000:0000] 00" pci_link_speed="16">
          <object type="OSDev" name="nvml1" osdev_type="1" gp_index="1001"/>
        </object>
        <object type="PCIDev" pci_busid="0000:03:00.0" pci_type="0207 [15b3:101b] [0000:0000] 00" pci_link_speed="16">
          <object type="OSDev" name="mlx5_0" osdev_type="3"/>
        </object>
      </object>
    </object>
    <object type="Package" os_index="1" cpuset="0x2" complete_cpuset="0x2" nodeset="0x2" complete_nodeset="0x2">
      <object type="NUMANode" os_index="1" cpuset="0x2" complete_cpuset="0x2" nodeset="0x2" complete_nodeset="0x2"/>
      <object type="Core" os_index="1" cpuset="0x2" complete_cpuset="0x2">
        <object type="PU" os_index="1" cpuset="0x2" complete_cpuset="0x2"/>
      </object>
      <object type="Bridge">
        <object type="PCIDev" pci_busid="0000:81:00.0" pci_type="0b40 [8086:2250] [0000:0000] 00" pci_link_speed="8"/>
        <object type="PCIDev" pci_busid="0000:82:00.0" pci_type="0b40 [8086:2250] [0000:0000] 00" pci_link_speed="8"/>
      </object>
    </object>
  </object>
  <distances2 type="OSDev" name="NVLinkBandwidth" indexing="gp">
    <indexes>1000 1001</indexes>
    <u64values>0 50000 50000 0</u64values>
  </distances2>
</topology>
